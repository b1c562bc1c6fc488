"""What is no hang, what may end the process, and the state on demand."""
import signal
import time

import pytest

from hanging import (FOLDER, HANG_AFTER_MS, following, is_stopped, next_message, report, source_at,
                     text_of)
from harness import TIMEOUT, run


def assert_ends_well(process):
    rest = process.stdout.read()
    assert "right" in rest and process.wait(TIMEOUT) == 0, rest
    return rest


@pytest.mark.parametrize("how", ["wait", "poll", "callback"])
def test_time_spent_stopped_does_not_count(how):
    with following(["stopped_in", how], hang_after=2, on_hang="abort") as process:
        while not is_stopped(process):
            time.sleep(0.01)
        time.sleep(2.2)
        process.send_signal(signal.SIGCONT)
        assert '"hang"' not in assert_ends_well(process)


@pytest.mark.parametrize("how", ["finish", "wait", "poll", "callback"])
def test_a_glance_between_pieces_of_work_is_no_hang(how):
    result = run([FOLDER / "hanging", "cancel_flag", how], hang_after=0.7, on_hang="abort")
    assert (result.status, result.err) == (0, "")


@pytest.mark.parametrize("name, call", [
    ("idle_server", "clSetEventCallback"), ("idle_viewer", "clGetEventInfo"),
    ("slow_build", "clBuildProgram"), ("idle_until_exit", "clSetEventCallback")])
def test_what_may_yet_go_on_is_not_aborted(name, call, tmp_path):
    with following([name, tmp_path / "go"], on_hang="abort") as process:
        assert "Not aborting" in next_message(process, "hang", call=call)["message"]
        (tmp_path / "go").touch()
        assert next_message(process, "resumed", call=call)["waited_ms"] >= HANG_AFTER_MS
        process.stdout.read()
        assert process.wait(TIMEOUT) == 0


def test_a_slow_callback_is_not_aborted(tmp_path):
    with following(["slow_callback", tmp_path / "go"], on_hang="abort") as process:
        report = next_message(process, "hang", verdict="callback-running")
        assert "Not aborting" in report["message"]
        (tmp_path / "go").touch()
        found = next_message(process, "resumed", call="clSetEventCallback")
    assert found["waited_ms"] >= HANG_AFTER_MS


def test_a_withdrawn_report_does_not_silence_a_callbacks(tmp_path):
    with following(["slow_build_then_stuck", tmp_path / "go"]) as process:
        next_message(process, "hang", call="clBuildProgram")
        (tmp_path / "go").touch()
        found = next_message(process, "hang", call="clSetEventCallback")
    assert found["verdict"] == "user-event-unset"


def test_a_loop_on_a_failed_event_is_aborted():
    with following(["poll_behind_failure"], on_hang="abort") as process:
        next_message(process, "hang", verdict="failed-event")
        assert process.wait(TIMEOUT) == -signal.SIGABRT


def test_but_not_if_it_does_anything_else():
    found = report("poll_behind_failure flushing", "clGetEventInfo", on_hang="abort")
    assert found["verdict"] == "failed-event" and "Not aborting" in found["message"]


def state_in_finish(process):
    """Asks until the program has got as far as its wait."""
    while True:
        process.send_signal(signal.SIGUSR1)
        state = next_message(process, "state")
        if state["threads"][0].get("call") == "clFinish":
            return state


def test_the_state_on_a_signal():
    with following(["busy_state"], dump_signal="usr1", hang_after=0, mode="check") as process:
        state = state_in_finish(process)
    assert text_of(state) == (
        "threads: 1, queues: 3, unset user events: 1, callbacks: 1 "
        "thread T is in clFinish on queue 1 for a while, behind user event 1, at <busy_state> "
        "queue 1: not seen to end: 1 (kernels: 1, unflushed: 0); it waits for user event 1 "
        "queue 2: not seen to end: 2 (kernels: 1, unflushed: 2) "
        "queue 3: not seen to end: 0 (kernels: 0, unflushed: 0) "
        "user event 1 is unset, created at <new_gate> "
        "a callback on queue 1 has been pending for a while, set at <busy_state> "
        "inserted flushes: 0 (wait: 0, query: 0, callback: 0, timer: 0, precaution: 0)")
    assert source_at(state["threads"][0]["site"]) == "CL(clFinish(a));"
    assert state["queues"][1] == {
        "queue": 2, "out_of_order": False, "outstanding": 2, "launches": 1, "unflushed": 2}
    assert [event["released"] for event in state["user_events"]] == [False]
    assert [callback["running"] for callback in state["callbacks"]] == [False]


def test_the_state_counts_the_inserted_flushes():
    with following(["state_after_cures"], dump_signal="USR1", delay_ms=0) as process:
        next_message(process, "hang", call="clFinish", queue=3)
        state = state_in_finish(process)
    assert state["inserted_flushes"] == 2
    assert state["flushes_by_reason"] == {
        "wait": 1, "query": 1, "callback": 0, "timer": 0, "precaution": 0}


@pytest.mark.parametrize("how", [[], ["once"]], ids=str)
def test_a_handler_that_was_removed_is_not_called(how):
    result = run([FOLDER / "hanging", "removes_handler", *how], dump_signal="URG")
    assert result.status == 0, result


def test_the_signal_is_won_back_from_the_drivers_compiler():
    with following(["busy_state"], driver="pocl", dump_signal="USR1",
                   env={"POCL_KERNEL_CACHE": 0}) as process:
        next_message(process, "hang", call="clFinish")
        assert state_in_finish(process)["user_events"]


def test_the_programs_own_handler_still_runs():
    with following(["handles_signal"], dump_signal="USR1") as process:
        next_message(process, "hang", call="clFinish")
        assert state_in_finish(process)
        process.send_signal(signal.SIGUSR1)
        assert "handled\n" in process.stdout
