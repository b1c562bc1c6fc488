"""Valid programs still end on drivers whose clFlush can block, known to the library or not."""
import pytest

from expected import assert_right
from harm import UNKNOWN, harm
from harness import SIM_DEADLOCK, driver_names

GATES, COMPLETION = "flush_waits_for_gates", "flush_waits_for_completion"
WAITING_FLUSH = ["Intel(R) FPGA SDK for OpenCL(TM)", "Intel Gen OCL Driver", "ANGLE Vulkan",
                 "Vivante OpenCL Platform"]

GATED = ["callback_then_open", "query_then_open", "ask_time_then_open", "open_two_gates",
         "query_two_queues_away_then_open", "query_behind_wait_of_1_1_then_open",
         "sleep_then_enqueue_then_open", "wait_for_another_gate_then_open",
         "query_forgotten_event_then_open"]
GATE_HABITS = {
    "gates": {"SIM_FAULTS": GATES, **UNKNOWN},
    "completion": {"SIM_FAULTS": COMPLETION, **UNKNOWN},
    "unknown angle": {"SIM_AS": "angle", **UNKNOWN},
    "unknown xrt": {"SIM_AS": "xrt", **UNKNOWN},
    "angle": {"SIM_AS": "angle"},
    "xrt": {"SIM_AS": "xrt"},
}


def assert_unharmed(name, env):
    assert_right(harm(name, env=env, preload=False))
    assert harm(name, env={"CARELESS": 1, **env}, preload=False).status == SIM_DEADLOCK
    for mode in "fix", "eager":
        assert_right(harm(name, env=env, mode=mode))


@pytest.mark.parametrize("habit", GATE_HABITS)
@pytest.mark.parametrize("name", GATED)
def test_flush_that_waits_for_a_gate(name, habit):
    assert_unharmed(name, GATE_HABITS[habit])


# XRT takes seconds over the thousands of markers that the last one makes.
@pytest.mark.parametrize("name", GATED[:-1])
def test_xrt_itself(name):
    assert_right(harm(name, driver="xrt"))


def test_xrt_gets_no_flush():
    result = harm("query_then_open", driver="xrt", log="info", log_format="json")
    assert [active["rules"] for active in result.messages("active")] == ["xrt"]
    assert [summary["inserted_flushes"] for summary in result.messages("summary")] == [0]


@pytest.mark.parametrize("name, habit", [
    ("callback_queries_its_queue", "callbacks_hold_lock"),
    ("query_beside_callback", "callbacks_hold_lock"),
    ("query_beside_finish", "finish_holds_lock"),
    ("query_beside_finish", "holds_lock"),
    ("query_unknown_command_then_open", GATES),
    ("query_consumer_then_flush_producer", COMPLETION)])
def test_flush_that_waits_for_something_else(name, habit):
    assert_unharmed(name, {"SIM_FAULTS": habit, **UNKNOWN})


def test_flush_that_runs_callbacks():
    name, env = "set_callback_under_its_mutex", {"SIM_FAULTS": "inline_callbacks"}
    control = harm(name, env={"CARELESS": 1, **env}, preload=False)
    assert "expected pthread_mutex_lock" in control.out
    assert_right(harm(name, env=env, delay_ms=0))


@pytest.mark.parametrize("platform", WAITING_FLUSH)
def test_flush_that_never_ends(platform):
    env = {"SIM_FAULTS": COMPLETION, "SIM_NAME": platform}
    assert_right(harm("work_beside_endless_kernel", env=env))


def test_finish_that_forgets_a_late_flush():
    name, env = "finish_after_flush_behind_gate", {"SIM_FAULTS": "finish_forgets", **UNKNOWN}
    assert_right(harm(name, env=env, preload=False))
    assert "expected fetched" in harm(name, env={"CARELESS": 1, **env}, preload=False).out
    assert_right(harm(name, "flushed", env=env))


def test_mode_off_lets_old_rusticl_finish_under_a_callbacks_lock():
    if "old-rusticl" not in driver_names("rusticl"):
        pytest.skip("only Rusticl before 23.3 ends this program")
    assert_right(harm("finish_holding_callbacks_lock", driver="rusticl", mode="off"))
