"""Each scenario on each driver, with the library and without."""
import signal
import subprocess

import pytest

from expected import PROGRAM, SCENARIOS, assert_right
from harness import REAL_DRIVERS, SIM_DEADLOCK, assert_hangs, driver_names, run

every_scenario = pytest.mark.parametrize("name", SCENARIOS)
ERRORS = {"invalid_arguments", "errors_of_1_1", "errno_is_kept"}
NEED_KERNELS = {"fill_task_and_copy"}
NEED_DATA = {
    "blocking_map", "failed_read_flushes_nothing", "transfer_then_compute", "flush_consumer",
    "release_consumer", "spin_on_memory", "wait_for_gate", "finish_behind_gate",
    "poll_after_blocking_read", "correct_after_failed_enqueue"}


def without_timer(name):
    """So that the timer cannot stand in for the rule under test."""
    return {} if SCENARIOS[name].timer else {"delay_ms": 0}


def test_no_scenario_is_left_out():
    listed = subprocess.run([PROGRAM], capture_output=True, text=True).stdout.split()
    assert set(listed) == SCENARIOS.keys() | ERRORS


@every_scenario
def test_exactly_these_flushes(name):
    assert_right(run([PROGRAM, name], **without_timer(name)), SCENARIOS[name].inserted)


@every_scenario
@pytest.mark.parametrize("like", ["rusticl", "clover", "oclgrind", "clvk"])
def test_on_each_personality(name, like):
    for options in without_timer(name), {}, {"mode": "eager", **without_timer(name)}:
        assert_right(run([PROGRAM, name], env={"SIM_AS": like}, **options))


@every_scenario
def test_serial_mode_cures_them_too(name):
    for env in {}, {"SIM_AS": "oclgrind"}:
        assert_right(run([PROGRAM, name], env=env, mode="serial", delay_ms=1))


@every_scenario
@pytest.mark.parametrize("driver", REAL_DRIVERS)
def test_on_a_real_driver(name, driver):
    assert_right(run([PROGRAM, name], driver=driver, **without_timer(name)))
    assert_right(run([PROGRAM, name], driver=driver, delay_ms=1))


# In flush_then_open_gate, it is the program's own flush that XRT never returns from.
@pytest.mark.parametrize("name", sorted(
    SCENARIOS.keys() - NEED_KERNELS - NEED_DATA - {"flush_then_open_gate"}))
def test_on_xrt(name):
    assert_right(run([PROGRAM, name], driver="xrt", **without_timer(name)))
    assert_right(run([PROGRAM, name], driver="xrt", delay_ms=1))


@pytest.mark.parametrize("name, driver", [
    (name, driver) for name, scenario in SCENARIOS.items() for driver in ["sim", *REAL_DRIVERS]
    if driver_names(driver).isdisjoint(scenario.breaks.split())])
def test_control(name, driver):
    if driver_names(driver) & set(SCENARIOS[name].hangs.split()):
        assert_hangs([PROGRAM, name], "ready\n", driver=driver, preload=False)
    else:
        assert_right(run([PROGRAM, name], driver=driver, preload=False))


@pytest.mark.parametrize("name, like, status, sign", [
    ("marker_of_1_1", "rusticl", -signal.SIGABRT, "clEnqueueWaitForEvents: not implemented"),
    ("finish_after_own_flush", "rusticl", 1, "expected fetched == expected"),
    ("enqueue_beside_finish", "rusticl", SIM_DEADLOCK, "can never end"),
    ("enqueue_beside_blocking_read", "rusticl", SIM_DEADLOCK, "can never end"),
    ("wait_for_consumer_and_producer", "rusticl", SIM_DEADLOCK, "clWaitForEvents can never end"),
    ("flush_then_open_gate", "clover", SIM_DEADLOCK, "clGetEventInfo can never end"),
    ("flush_then_open_gate", "oclgrind", SIM_DEADLOCK, "clFlush can never end"),
    ("correct_callback", "oclgrind", SIM_DEADLOCK, "a wait outside OpenCL can never end")])
def test_control_of_one_drivers_fault(name, like, status, sign):
    """These hold on a system that lacks the driver, and where the real fault is a race.
    Only Rusticl's need a lag, during which the driver's sleeping thread hides a deadlock."""
    env = {"SIM_AS": like, "SIM_LAG_MS": 60000 if like == "rusticl" else 0}
    result = run([PROGRAM, name], env=env, preload=False)
    assert result.status == status and sign in result.out + result.err, result
    assert result.out.startswith("ready\n")


@pytest.mark.parametrize("name, like, fault", [
    ("poll_after_blocking_read", "clover", "blocks_without_fence"),
    ("flush_in_callback_during_finish", "rusticl", "inline_callbacks")])
def test_cure_and_control_that_need_a_further_fault(name, like, fault):
    env = {"SIM_AS": like, "SIM_FAULTS": fault, "SIM_LAG_MS": 60000 if like == "rusticl" else 0}
    assert_hangs([PROGRAM, name], "ready\n", env=env, preload=False)
    assert_right(run([PROGRAM, name], env=env, delay_ms=0))


@every_scenario
@pytest.mark.parametrize("work", ["transfers", "markers"])
def test_on_a_device_that_builds_no_kernels(name, work):
    result = run([PROGRAM, name], env={"STAGE_WORK": work}, **without_timer(name))
    if name in NEED_KERNELS or (work == "markers" and name in NEED_DATA):
        assert (result.status, result.out) == (77, "ready\nskipped\n")
    else:
        assert_right(result)


@pytest.mark.parametrize("work", ["transfers", "markers"])
@pytest.mark.parametrize("name", ["blocking_read", "poll_consumer", "callback_opens_gate"])
def test_control_without_kernels(name, work):
    assert_hangs([PROGRAM, name], "ready\n", env={"STAGE_WORK": work}, preload=False)


def test_finish_is_safe_on_an_unknown_driver_that_forgets():
    env = {"SIM_FAULTS": "finish_forgets", "SIM_LAG_MS": 60000}
    assert_right(run([PROGRAM, "finish_after_inserted_flush"], env=env, delay_ms=0), "a")


def test_a_gate_is_flushed_again_on_an_unknown_driver_that_needs_it():
    command, env = [PROGRAM, "flush_then_open_gate"], {"SIM_AS": "clover", "SIM_NAME": "Other"}
    assert_hangs(command, "ready\n", env=env, preload=False)
    assert_right(run(command, env=env, delay_ms=0), "a")


@pytest.mark.parametrize("name, inserted", [
    ("chain", ""), ("sleep_then_finish", ""), ("callback_behind_gate", ""), ("poll_consumer", "b")])
def test_clover_is_flushed_only_for_a_query(name, inserted):
    assert_right(run([PROGRAM, name], env={"SIM_AS": "clover"}, delay_ms=1), inserted)


@pytest.mark.parametrize("name, inserted", [("sleep_then_finish", ""), ("poll_consumer", "a b")])
def test_nvidia_is_flushed_only_for_a_demand(name, inserted):
    assert_right(run([PROGRAM, name], env={"SIM_NAME": "NVIDIA CUDA"}, delay_ms=1), inserted)


def test_driver_of_opencl_1_1_gets_its_own_calls():
    assert_right(run([PROGRAM, "marker_of_1_1"], env={"SIM_FAULTS": "only_1_1"}, delay_ms=0), "a")


@pytest.mark.parametrize("options", [{"mode": "off"}, {"mode": "check"}, {"delay_ms": 0}], ids=str)
def test_these_settings_leave_a_spin_hanging(options):
    assert run([PROGRAM, "spin_on_memory"], **options).status == SIM_DEADLOCK


@pytest.mark.parametrize("mode", ["off", "check"])
def test_these_modes_insert_nothing(mode):
    result = run([PROGRAM, "chain"], env={"SIM_AS": "eager"}, mode=mode, log="quiet")
    assert_right(result, "")


def test_eager_flushes_after_every_enqueue():
    assert_right(run([PROGRAM, "cycle"], mode="eager", delay_ms=0), "a a a b b b")


# Oclgrind follows a NULL wait list by itself.
@pytest.mark.parametrize("options", [{}, {"log": "trace"}, {"mode": "eager"}], ids=str)
@pytest.mark.parametrize("driver", ["sim", "pocl", "rusticl", "clover"])
def test_invalid_arguments_get_the_drivers_own_errors(driver, options):
    bare, ours = (run([PROGRAM, "invalid_arguments"], driver=driver, preload=preload, **options)
                  for preload in (False, True))
    assert bare.status == ours.status == 0
    assert bare.out.splitlines()[:-1] == ours.out.splitlines()[:-1]


@pytest.mark.parametrize("driver", ["sim", "pocl", "rusticl", "clover"])
def test_calls_of_1_1_keep_their_errors(driver):
    assert_right(run([PROGRAM, "errors_of_1_1"], driver=driver))


@pytest.mark.parametrize("options", [{}, {"log": "trace", "log_file": "/nonexistent/log"}], ids=str)
def test_errno_is_kept(options):
    result = run([PROGRAM, "errno_is_kept"], **options)
    assert result.status == 0, result.out
