"""The library leaves the program's children, signals, descriptors and threads alone."""
import os
import signal
import subprocess

import pytest

from harness import environment, run
from life import PROGRAM, assert_ends_silently, assert_ends_well, life


# Whether a child survives Mesa's exit handler depends on the number of cores, even bare.
@pytest.mark.parametrize("driver, child", [
    ("sim", "exit"), ("sim", "exec"), ("rusticl", "exec"), ("clover", "exec"), ("pocl", "exec")])
def test_fork_with_work_pending(driver, child):
    assert_ends_silently(life("fork", child, driver=driver))


def test_children_do_not_repeat_the_findings():
    result = life("fork", "exit", log="info", log_format="json")
    assert_ends_well(result)
    assert len(result.messages("finding")) == 1


def test_fork_waits_for_the_timer_and_the_child_gets_its_own():
    assert_ends_silently(life("fork_during_flush"))


def test_timer_has_a_small_stack():
    assert_ends_silently(life("timer_stack"))


@pytest.mark.parametrize("log", ["warn", "info"])
def test_fork_beside_a_busy_thread(log):
    assert_ends_well(life("fork_beside_threads", log=log))


@pytest.mark.parametrize("preload", [False, True])
def test_child_reads_on_clover(preload):
    assert_ends_silently(life("read_in_child", driver="clover", preload=preload, delay_ms=1))


@pytest.mark.parametrize("preload", [False, True])
def test_statuses_are_complete_after_finish_on_rusticl(preload):
    assert_ends_silently(life("statuses", driver="rusticl", preload=preload))


def test_sigwait_gets_its_signal():
    assert_ends_silently(life("sigwait"))


@pytest.mark.parametrize("log", ["warn", "trace"])
def test_interrupts(log):
    assert_ends_well(life("interrupts", log=log))


def test_closed_stderr():
    assert_ends_well(life("close_stderr", log="trace"))


@pytest.mark.parametrize("redirection", ["", "2>&-"], ids=["closed_later", "closed_from_start"])
def test_data_on_descriptor_2_stays_clean(redirection, tmp_path):
    data = tmp_path / "data"
    assert_ends_well(run(["sh", "-c", f'exec "$@" {redirection}', "sh",
                          PROGRAM, "close_stderr", data], log="trace"))
    assert data.read_text() == "data"


def run_with_broken_stderr(command, **settings):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as stderr:
        result = subprocess.run(command, env=environment(**settings), stdout=subprocess.PIPE,
                                stderr=stderr, text=True, timeout=120)
    return result.returncode, result.stdout


@pytest.mark.parametrize("case", ["tour", "pending_sigpipe"])
def test_broken_log_pipe(case):
    assert run_with_broken_stderr([PROGRAM, case], log="trace") == (0, "done\n")


def test_broken_pipe_still_kills_a_program_that_writes_to_it():
    command = [PROGRAM, "exit", "thread_errx", "unflushed"]
    assert run_with_broken_stderr(command, log="trace")[0] == -signal.SIGPIPE


def assert_falls_back_to_stderr(result):
    assert_ends_well(result)
    assert len(result.messages("warning")) == 1
    assert len(result.messages("summary")) == 1


def test_log_fifo_that_nobody_reads(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    assert_falls_back_to_stderr(
        life("tour", log="info", log_format="json", log_file=tmp_path / "fifo"))


def test_log_file_reaches_the_size_limit(tmp_path):
    assert_falls_back_to_stderr(run(["sh", "-c", 'ulimit -f 1 && exec "$0" tour', PROGRAM],
                                    log="info", log_format="json", log_file=tmp_path / "log"))


@pytest.mark.parametrize("driver", ["sim", "rusticl"])
def test_idle_process_has_no_thread_of_the_library(driver):
    assert_ends_silently(life("idle", driver=driver))


@pytest.mark.parametrize("options", [{}, {"mode": "check"}, {"mode": "nonsense"}], ids=str)
def test_process_without_opencl_is_left_alone(options, tmp_path):
    def facts(result):
        kept = ("Threads:", "SigBlk:", "SigIgn:", "SigCgt:")
        return result.status, result.err, [
            line for line in result.out.splitlines() if line.startswith(kept)]

    command = ["cat", "/proc/self/status", "/proc/self/maps"]
    result = run(command, log_file=tmp_path / "log", **options)
    assert facts(result) == facts(run(command, preload=False))
    assert "libclautoflush" in result.out and "libOpenCL" not in result.out
    assert not (tmp_path / "log").exists()
