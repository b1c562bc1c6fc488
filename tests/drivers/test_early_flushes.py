"""By default, a program is flushed neither sooner nor more than it needs."""
import signal

import pytest

from expected import PROGRAM as SCENARIO
from expected import assert_right, printed
from harm import PROGRAM, UNKNOWN, harm
from harness import SIM_DEADLOCK, assert_hangs, run

CARELESS = {"CARELESS": 1}
INLINE = {"SIM_FAULTS": "inline_callbacks"}
RUSTICL_25 = {"SIM_NAME": "rusticl", "SIM_VERSION": "25.0.7"}
UNDER_LOCK = ["callback_under_lock", "callback_on_an_older_command_under_lock",
              "callbacks_on_a_batch"]
CHAIN = "callback_chain_until_stopped"

# How each goes wrong after an early flush.
FRAGILE = {
    **dict.fromkeys(UNDER_LOCK, (1, "expected pthread_mutex_lock")),
    CHAIN: (1, "expected ++calls"),
    "freed_target": (-signal.SIGSEGV, ""),
    "freed_source": (-signal.SIGSEGV, ""),
    "late_source": (1, "expected fetched"),
}


def by_default(*words, **settings):
    return run([PROGRAM, *words], **settings)


@pytest.mark.parametrize("name", FRAGILE)
def test_control(name):
    assert_right(by_default(name, env=INLINE, preload=False))
    status, sign = FRAGILE[name]
    result = by_default(name, env={**INLINE, **CARELESS}, preload=False)
    assert result.status == status and sign in result.out, result


@pytest.mark.parametrize("env", [{}, RUSTICL_25, {"SIM_NAME": "clvk"}],
                         ids=["unknown", "rusticl", "clvk"])
@pytest.mark.parametrize("name", FRAGILE)
def test_a_short_pause_brings_no_flush(name, env):
    assert_right(by_default(name, env={**INLINE, **env}), "")


@pytest.mark.parametrize("name, driver", [
    *[(name, "rusticl") for name in FRAGILE],
    *[(name, "oclgrind") for name in [*UNDER_LOCK, CHAIN]]])
def test_on_a_real_driver(name, driver):
    assert_right(by_default(name, driver=driver))


@pytest.mark.parametrize("name, driver", [
    ("read_under_lock", "oclgrind"), ("read_behind_native_kernel", "oclgrind"),
    ("callback_reads_its_times", "rusticl"), ("destructor_under_lock read", "oclgrind"),
    ("destructor_under_lock", "rusticl"), ("glance_at_native_kernel", "oclgrind"),
    *[(f"glances_under_lock {event}", driver) for event in ["own", "user", "dependent"]
      for driver in ["oclgrind", "rusticl"]]])
def test_a_workaround_stays_out_of_the_programs_own_code(name, driver):
    for preload in False, True:
        assert_right(by_default(*name.split(), driver=driver, preload=preload))


@pytest.mark.parametrize("name, driver", [
    ("polls_beside_callbacks", "rusticl"), ("polls_beside_callbacks", "oclgrind"),
    ("polls_native_kernels", "oclgrind")])
def test_a_poll_is_cured_where_a_glance_is_spared(name, driver):
    assert_hangs([PROGRAM, name], "ready\n", driver=driver, preload=False)
    assert_right(by_default(name, driver=driver))


def test_short_pauses_do_not_add_up():
    assert_right(by_default("late_source", 12), "")


@pytest.mark.parametrize("env", [UNKNOWN, RUSTICL_25], ids=["unknown", "rusticl"])
@pytest.mark.parametrize("call", ["status", "time", "flush"])
def test_a_call_flushes_a_queue_once_whatever_others_demand(call, env):
    assert printed(harm("call_beside_producer", call, env=env, delay_ms=0)) == [1]


@pytest.mark.parametrize("env", [UNKNOWN, RUSTICL_25, {"SIM_AS": "rusticl"}, {"SIM_AS": "clvk"}],
                         ids=["unknown", "rusticl 25", "rusticl 22", "clvk"])
def test_finish_does_not_wait_for_later_work(env):
    for preload in False, True:
        assert_right(harm("finish_beside_producer", env=env, delay_ms=0, preload=preload))


@pytest.mark.parametrize("reason", ["timer", "query"])
def test_the_queues_reference_count_is_the_programs(reason):
    for preload in False, True:
        assert_right(harm("queue_reference_count", reason, driver="rusticl", preload=preload))


SUBMITS_AT_ONCE = {
    "pocl": {"SIM_NAME": "Portable Computing Language", "SIM_DEVICE": "cpu"},
    "intel": {"SIM_NAME": "Intel(R) OpenCL", "SIM_DEVICE": "cpu"},
    "nvidia": {"SIM_NAME": "NVIDIA CUDA"},
    "xrt": {"SIM_NAME": "Xilinx", "SIM_DEVICE": "accelerator"},
}


@pytest.mark.parametrize("device", SUBMITS_AT_ONCE)
@pytest.mark.parametrize("name", ["sleep_then_finish", "callback", "sleep_behind_gate"])
def test_a_device_that_submits_at_once_gets_no_guess(name, device):
    env = {"SIM_FAULTS": "eager", **SUBMITS_AT_ONCE[device]}
    assert_right(run([SCENARIO, name], env=env), "")
    assert_right(run([SCENARIO, name], env=env, delay_ms=0), "")


@pytest.mark.parametrize("device", ["pocl", "intel", "nvidia"])
@pytest.mark.parametrize("name, inserted", [("blocking_read", "a"), ("poll_consumer", "a b")])
def test_its_waits_and_queries_still_flush(name, inserted, device):
    assert_right(run([SCENARIO, name], env=SUBMITS_AT_ONCE[device]), inserted)


@pytest.mark.parametrize("env", [
    {**SUBMITS_AT_ONCE["pocl"], "SIM_DEVICE": "gpu"},
    {**SUBMITS_AT_ONCE["intel"], "SIM_DEVICE": "gpu"}, {"SIM_DEVICE": "cpu"}],
    ids=["pocl's gpu", "intel's gpu", "unknown cpu"])
def test_any_other_device_keeps_the_timer(env):
    assert run([SCENARIO, "spin_on_memory"], env=env, preload=False).status == SIM_DEADLOCK
    assert_right(run([SCENARIO, "spin_on_memory"], env=env))


@pytest.mark.parametrize("preload", [False, True])
@pytest.mark.parametrize("name", [
    "finish_during_slow_callback", "blocking_read_during_slow_callback",
    "callback_with_large_locals", "calls_beside_an_endless_chain"])
def test_the_timer_runs_a_callback_on_oclgrind(name, preload):
    assert_right(harm(name, driver="oclgrind", preload=preload))


def test_a_callback_still_comes_during_exit():
    assert by_default("exit_handler_awaits_callback", preload=False).status == SIM_DEADLOCK
    assert_right(by_default("exit_handler_awaits_callback"))
