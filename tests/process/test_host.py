"""Fork handlers, cancellation, exit, and a ban on threads."""
import signal

import pytest

from expected import assert_right
from harness import BUILD, SIM_DEADLOCK, require, run

each_place = pytest.mark.parametrize("place", ["before", "after"])
each_phase = pytest.mark.parametrize("phase", ["prepare", "parent", "child"])
EAGER = {"SIM_AS": "eager"}
POCL = {"SIM_NAME": "Portable Computing Language"}


def host(*words, **settings):
    return run([BUILD / "tests/process/host", *words], **settings)


def assert_cured(*words, **settings):
    bare = host(*words, preload=False)
    assert "sim: deadlock" in bare.err and bare.status != 0, bare
    assert_right(host(*words, **settings))


@each_place
@each_phase
def test_fork_handler_calls_opencl(place, phase):
    assert_right(host("fork_handler_waits", place, phase, preload=False, env=EAGER))
    assert_cured("fork_handler_waits", place, phase, delay_ms=0, hang_after=0)


@each_place
@pytest.mark.parametrize("phase", ["prepare", "parent"])
def test_fork_handler_needs_the_timer(place, phase):
    assert_cured("fork_handler_spins", place, phase, hang_after=0)


@each_place
def test_fork_handler_takes_a_lock_that_is_held_around_a_call(place):
    assert_cured("fork_handler_takes_mutex", place, "prepare", delay_ms=0, hang_after=0)


def test_child_forgets_the_waits_of_other_threads():
    assert_cured("fork_beside_finish", delay_ms=0, hang_after=0)


def test_every_child_is_cured_while_the_librarys_threads_tick():
    assert_cured("fork_slowly", hang_after="0.005", log_file="/dev/null")


def test_cancelled_inside_a_hang_report():
    result = host("cancelled_while_polling", 1500, hang_after="0.05", log_format="json",
                  env={"SIM_DEADLOCK": "off"})
    assert result.status == 0 and result.messages("hang"), result


@pytest.mark.parametrize("options", [
    {}, {"log": "trace"}, {"log": "info"}, {"mode": "check", "env": EAGER}], ids=str)
def test_no_call_is_a_cancellation_point(options, tmp_path):
    assert_right(host("cancelled_while_owing_flushes", preload=False, env=EAGER))
    assert_right(host("cancelled_while_owing_flushes", log_file=tmp_path / "log", **options))


@pytest.mark.parametrize("name", ["thread_spins_during_exit", "exit_handler_spins",
                                  "exit_before_late_flush", "exit_before_late_flush_of_own_work"])
def test_work_during_exit(name):
    assert_cured(name)


def test_work_during_exit_on_rusticl():
    assert_right(host("thread_spins_during_exit", driver="rusticl"))


@pytest.mark.parametrize("preload", [False, True])
def test_exit_from_a_callback_does_not_wait_for_its_queue(preload):
    assert_right(host("callback_exits", driver="rusticl", preload=preload, delay_ms=0))


def test_abort_on_a_hang_runs_the_programs_handler():
    result = host("hang_with_abort_handler", on_hang="abort", hang_after="0.05",
                  env={"SIM_DEADLOCK": "off"})
    assert (result.status, result.out) == (3, "ready\nhandled\n"), result


def without_threads(action, env, **settings):
    env = {"SIM_FAULTS": "inline_callbacks", **env}
    result = host("no_more_threads", action, env=env, log_format="json", **settings)
    require(result.status != 77, "seccomp")
    return result


@pytest.mark.parametrize("env", [{}, POCL], ids=["cautious", "pocl"])
def test_threads_are_refused(env):
    assert without_threads("errno", env, preload=False).status == SIM_DEADLOCK
    result = without_threads("errno", env)
    assert result.status == 0 and "right" in result.out, result
    assert "cannot start a thread" in result.messages("warning")[0]["message"]


def test_threads_are_fatal_and_the_way_round():
    assert without_threads("kill", POCL).status == -signal.SIGSYS
    assert_right(without_threads("kill", POCL, delay_ms=0, hang_after=0))
