"""The simulated driver shows each habit that sim.h describes, with no library."""
import signal

import pytest

from harness import BUILD, SIM_DEADLOCK, run

HABITS = BUILD / "tests/support/sim/habits"
ENDS, WRONG = 0, 1
GATES, COMPLETION = "flush_waits_for_gates", "flush_waits_for_completion"

# A program; faults under which it ends; faults under which it does not; and its status then.
CONTRASTS = [
    ("flush_behind_gate", "", GATES, SIM_DEADLOCK),
    ("flush_far_behind_gate", "", GATES, SIM_DEADLOCK),
    ("release_behind_gate", "", GATES, SIM_DEADLOCK),
    ("flush_behind_gate", "", COMPLETION, SIM_DEADLOCK),
    ("flush_consumer_first", GATES, COMPLETION, SIM_DEADLOCK),
    ("finish_consumer_only", "flushes_dependencies", "", SIM_DEADLOCK),
    ("enqueue_beside_flush", GATES, f"{GATES},locks_in_flush", SIM_DEADLOCK),
    ("enqueue_beside_finish", "", "finish_holds_lock", SIM_DEADLOCK),
    ("callback_flushes_its_queue", "", "callbacks_hold_lock", SIM_DEADLOCK),
    ("flush_beside_callback", "", "callbacks_hold_lock", SIM_DEADLOCK),
    ("finish_after_failure", "", "finish_returns_error", WRONG),
    ("command_after_failure", "finish_returns_error", "failure_sticks", WRONG),
    ("marker_without_event", "null_marker", "", WRONG),
    ("flush_beside_finish", "", "one_thread", -signal.SIGABRT),
]


def status(*words, **env):
    return run([HABITS, *words], preload=False, env=env).status


@pytest.mark.parametrize("name, harmless, harmful, outcome", CONTRASTS)
def test_a_habit_shows(name, harmless, harmful, outcome):
    assert status(name, SIM_FAULTS=harmless) == ENDS
    assert status(name, SIM_FAULTS=harmful) == outcome


@pytest.mark.parametrize("name, faults", [
    ("callback_flushes_another_queue", "callbacks_hold_lock"),
    ("finish_after_released_failure", "finish_returns_error"),
    ("overtake_after_property", ""),
])
def test_a_habit_goes_no_further(name, faults):
    assert status(name, SIM_FAULTS=faults) == ENDS


@pytest.mark.parametrize("driver, name", [("xrt", "Xilinx"), ("angle", "ANGLE Vulkan")])
def test_a_driver_has_its_name_and_habit(driver, name):
    result = run([HABITS, "print_identity"], preload=False,
                 env={"SIM_AS": driver, "SIM_VERSION": "25.0.7-2"})
    assert f"\n{name}, 25.0.7-2\nright" in result.out
    assert status("flush_behind_gate", SIM_AS=driver) == SIM_DEADLOCK


@pytest.mark.parametrize("name, outcome", [
    ("finish_with_enqueuing_callback", SIM_DEADLOCK), ("wait_after_release", -signal.SIGABRT)])
def test_clvk_goes_wrong_only_after_an_early_flush(name, outcome):
    lag = 60000 if outcome == SIM_DEADLOCK else 0
    assert status(name, SIM_AS="clvk", SIM_LAG_MS=lag) == ENDS
    assert status(name, "early", SIM_LAG_MS=lag) == ENDS
    assert status(name, "early", SIM_AS="clvk", SIM_LAG_MS=lag) == outcome


@pytest.mark.parametrize("settings", [{"driver": "oclgrind"}, {"env": {"SIM_AS": "oclgrind"}}],
                         ids=["real", "simulated"])
def test_oclgrind_may_be_flushed_by_any_one_thread(settings):
    assert run([HABITS, "flush_on_a_new_thread"], preload=False, **settings).status == ENDS


@pytest.mark.parametrize("name, number", [("", 4), ("gpu", 4), ("cpu", 2), ("accelerator", 8)])
def test_the_type_of_the_device(name, number):
    result = run([HABITS, "print_device_type"], preload=False, env={"SIM_DEVICE": name})
    assert f"type {number}\n" in result.out


def test_only_a_thread_that_may_flush_puts_the_verdict_off():
    for kind in "tmr", "run", "cb":
        assert status("late_flush", f"clautoflush-{kind}") == ENDS
    assert status("late_flush", "clautoflush-dog", SIM_POLL_MS=0) == SIM_DEADLOCK


def test_a_thread_that_is_blocked_in_a_flush_does_not():
    result = run([HABITS, "late_flush_blocks"], preload=False, env={"SIM_FAULTS": GATES})
    assert result.status == SIM_DEADLOCK and "can never end" in result.err


def test_a_withheld_status_puts_the_verdict_off():
    assert status("withheld_status", SIM_POLL_MS=0) == ENDS
