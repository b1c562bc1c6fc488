"""Caution costs no cure."""
import pytest

from expected import PROGRAM, SCENARIOS, assert_right
from harm import PROGRAM as HARM
from harm import UNKNOWN, harm
from harness import SIM_DEADLOCK, assert_hangs, run

LATE = ["poll_past_gate", "poll_past_gate_after_change_of_order", "poll_between_gates"]
FORGOTTEN = ["poll_forgotten_event", "wait_behind_forgotten_event", "callback_on_forgotten_event",
             "poll_forgotten_event_behind_old_gate"]
OTHERS = ["no_flush_while_gate_is_closed", "demand_inside_callback", "change_order_of_consumer",
          "poll_after_producer_thread_ended", "poll_after_gate_of_released_producer",
          "poll_after_refused_gate"]

# Here the program's own flush or wait meets a fault of the driver's, so no added flush can help.
# The library works round Rusticl's only under Rusticl's name.
DRIVERS_OWN = {
    "rusticl": {"finish_after_own_flush", "marker_of_1_1", "flush_in_callback_during_finish",
                "enqueue_beside_finish", "enqueue_beside_blocking_read",
                "callback_enqueues_during_finish"},
    "clover": set(),
    "angle": {"flush_then_open_gate", "flush_in_callback_during_finish",
              "callback_enqueues_during_finish"},
}


@pytest.mark.parametrize("name", [*LATE, *FORGOTTEN, *OTHERS])
def test_cured_without_the_timer(name):
    assert harm(name, preload=False).status == SIM_DEADLOCK
    assert_right(harm(name, delay_ms=0))


@pytest.mark.parametrize("habit", ["flush_waits_for_gates,locks_in_flush",
                                   "flush_waits_for_completion"])
@pytest.mark.parametrize("name", LATE)
def test_late_flush_may_block(name, habit):
    assert_right(harm(name, env={"SIM_FAULTS": habit}))


def test_late_flush_for_a_program_that_makes_no_call():
    assert harm("spin_between_gates", preload=False).status == SIM_DEADLOCK
    assert_right(harm("spin_between_gates"))


@pytest.mark.parametrize("like", ["rusticl", "clover", "oclgrind"])
@pytest.mark.parametrize("name", FORGOTTEN)
def test_forgotten_event_on_each_personality(name, like):
    assert_right(harm(name, env={"SIM_AS": like}, delay_ms=0))


def test_producer_thread_has_ended_on_oclgrind():
    assert_right(harm("poll_after_producer_thread_ended", driver="oclgrind"))


@pytest.mark.parametrize("name, like", [
    (name, like) for name in SCENARIOS for like in DRIVERS_OWN if name not in DRIVERS_OWN[like]])
def test_every_scenario_under_an_unknown_name(name, like):
    assert_right(run([PROGRAM, name], env={"SIM_AS": like, **UNKNOWN},
                     delay_ms=10 if SCENARIOS[name].timer else 0))


@pytest.mark.parametrize("name", [
    "poll_beside_a_wait_for_a_user_event", "watches_a_callbacks_read"])
def test_caution_about_oclgrinds_threads_and_callbacks(name):
    assert_hangs([HARM, name], "ready\n", driver="oclgrind", preload=False)
    assert_right(harm(name, driver="oclgrind"))


def test_a_destructor_callback_that_is_not_due_costs_no_cure():
    name = "poll_before_gate_beside_a_destructor"
    assert_hangs([HARM, name], "ready\n", driver="rusticl", preload=False)
    assert_right(harm(name, driver="rusticl", delay_ms=0))
