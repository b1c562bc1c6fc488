"""A report means that the program is stuck, and no earlier report takes it away."""
import signal
import time

import pytest

from hanging import FOLDER, following, next_message, source_at, text_of
from harness import TIMEOUT, run

# A working thread that gets no processor for this long looks stuck, so it cannot be very short.
BUSY = {"hang_after": 1, "on_hang": "abort"}


@pytest.mark.parametrize("driver, words", [
    ("sim", "waits_for_workers callbacks"), ("sim", "waits_for_workers thread"),
    ("sim", "waits_for_workers brief-threads-poll"), ("pocl", "long_queue"),
    ("pocl", "long_queue upstream"), ("pocl", "long_queue out-of-order")])
def test_a_wait_beside_progress_is_only_slow(driver, words, tmp_path):
    name, *rest = words.split()
    with following([name, tmp_path / "stop", *rest], driver=driver, log="info",
                   env={"STAGE_WORK": "transfers"}, **BUSY) as process:
        slow = next_message(process, "slow")
        (tmp_path / "stop").touch()
        assert '"hang"' not in process.stdout.read() and process.wait(TIMEOUT) == 0
    assert "for a while, while other work goes on completing" in text_of(slow)


def test_by_default_it_is_silent_until_the_work_stops(tmp_path):
    with following(["waits_for_workers", tmp_path / "stop", "callbacks", "forgets"],
                   **BUSY) as process:
        time.sleep(1.5)
        (tmp_path / "stop").touch()
        found = next_message(process, "hang", only=True)
        assert process.wait(TIMEOUT) == -signal.SIGABRT
    assert found["verdict"] == "user-event-unset" and found["waited_ms"] > 1000


def test_progress_does_not_hide_a_released_user_event(tmp_path):
    with following(["released_beside_workers", tmp_path / "never"]) as process:
        assert next_message(process, "hang", call="clFinish")["verdict"] == "user-event-released"


@pytest.mark.parametrize("driver, words", [
    ("sim", "glances_at_old_news polled"), ("sim", "glances_at_old_news failed-wait"),
    ("pocl", "idle_after_cancelling wait"), ("pocl", "idle_after_cancelling finish"),
    ("pocl", "idle_after_cancelling query"), ("pocl", "idle_after_cancelling out-of-order-wait")])
def test_a_program_that_knows_the_outcome_is_idle(driver, words):
    result = run([FOLDER / "hanging", *words.split()], driver=driver, hang_after=0.5,
                 env={"STAGE_WORK": "transfers"}, log_format="json")
    assert result.status == 0, result
    assert not [found for found in result.messages("hang")
                if found["call"] in ("clSetEventCallback", "clGetEventInfo")]


def test_threads_with_one_cause_share_a_report_and_the_next_hang_gets_its_own(tmp_path):
    with following(["slow_job_then_hang", tmp_path / "go"], hang_after=1) as process:
        slow = next_message(process, "hang", only=True)
        time.sleep(0.4)
        (tmp_path / "go").touch()
        next_message(process, "resumed", only=True)
        stuck = next_message(process, "hang", only=True)
    assert ("11 more threads wait for the same cause: thread T and 10 more in clFinish at "
            "<finish_behind>") in text_of(slow)
    assert slow["other_threads"] == slow["other_waits"][0]["threads"] == 11
    assert "user event 2 has not been set" in text_of(stuck)


def test_repeats_are_put_off_at_their_own_site_only(tmp_path):
    def next_wait(extra_seconds=0):
        found = next_message(process, "hang", call="clWaitForEvents")
        time.sleep(extra_seconds)
        (tmp_path / "go").touch()
        return found, next_message(process, "resumed", call="clWaitForEvents")["waited_ms"]

    with following(["slow_here_then_there", tmp_path / "go"]) as process:
        waits = [next_wait(), next_wait(), next_wait(0.3), next_wait(), next_wait()]
    reports, lengths = zip(*waits)
    assert ["only much longer waits here" in text_of(each) for each in reports] == [
        False, False, True, False, False]
    assert reports[3]["waited_ms"] >= 2 * max(lengths[:3])
    assert reports[4]["waited_ms"] < 2 * max(lengths[:3])
    assert "clWaitForEvents" in source_at(reports[4]["site"])


def test_the_watch_allocates_nothing_in_a_healthy_program():
    def arenas(**settings):
        return run([FOLDER / "hanging", "counts_arenas"], delay_ms=0, **settings).out

    assert arenas(hang_after=2) == arenas(hang_after=0) != "ready\n"
