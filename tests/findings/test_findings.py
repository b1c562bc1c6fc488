"""Findings: their text, their JSON, and that they do not depend on the driver."""
import json
import shutil

import pytest

from expected import PROGRAM, SCENARIOS
from harness import BUILD, REAL_DRIVERS, offered, run, start
from places import place, places, steady

FAULTY = BUILD / "tests/findings/faulty"
PLACES = places("findings/owed.c", "findings/wrapped.cpp")
EAGER = {"SIM_AS": "eager"}

TEXTS = {
    "dependency": """\
clautoflush: finding: queue 2 waits for queue 1, which was not flushed [unflushed-dependency ID]
  unflushed: clEnqueueNDRangeKernel "fold" on queue 1, at <produce> in dependency
    called from main.c in main
  needed by: clFinish on queue 2, at <consume> in dependency
    called from main.c in main
  Add clFlush(queue) after the clEnqueueNDRangeKernel at <produce> in dependency
    where queue is queue 1, created at stage.c in new_queue
      called from stage.c in stage_set_up
clautoflush: summary: 1 finding, 0 flushes inserted
  3 x clEnqueueNDRangeKernel, needed by clFinish [unflushed-dependency ID]
""",
    "polled": """\
clautoflush: finding: an event is polled, but queue 1 was not flushed [unflushed-poll ID]
  unflushed: clEnqueueMarkerWithWaitList on queue 1, at <mark> in polled
    called from main.c in main
  needed by: clGetEventInfo on queue 1, at <poll> in polled
    called from main.c in main
  Add clFlush(queue) after the clEnqueueMarkerWithWaitList at <mark> in polled
    where queue is queue 1, created at stage.c in new_queue
      called from stage.c in stage_set_up
clautoflush: summary: 1 finding, 0 flushes inserted
  1 x clEnqueueMarkerWithWaitList, needed by clGetEventInfo [unflushed-poll ID]
""",
    "called_back": """\
clautoflush: finding: an event is awaited by callback, but queue 1 was not flushed \
[unflushed-callback ID]
  unflushed: clEnqueueMarkerWithWaitList on queue 1, at <announce> in called_back
    called from main.c in main
  needed by: clSetEventCallback on queue 1, at <subscribe> in called_back
    called from main.c in main
  Add clFlush(queue) after the clEnqueueMarkerWithWaitList at <announce> in called_back
    where queue is queue 1, created at stage.c in new_queue
      called from stage.c in stage_set_up
clautoflush: summary: 1 finding, 0 flushes inserted
  1 x clEnqueueMarkerWithWaitList, needed by clSetEventCallback [unflushed-callback ID]
""",
    "curious": "",
}


def findings(command, **settings):
    result = run(command, log="info", log_format="json", **settings)
    assert result.status == 0, result
    return result.messages("finding")


@pytest.mark.parametrize("name", TEXTS)
def test_check_mode_on_pocl(name):
    result = run([FAULTY, name], driver="pocl", mode="check", grace_ms=100)
    assert (result.status, steady(result.err, PLACES)) == (0, TEXTS[name])


def test_a_semaphore_signal_that_is_never_flushed():
    assert steady(run([FAULTY, "signals"], mode="check").err, PLACES) == """\
clautoflush: finding: a semaphore is signalled, but queue 2 was not flushed [unflushed-semaphore ID]
  unflushed: clEnqueueSignalSemaphoresKHR on queue 2, at <signal> in signals
    called from main.c in main
  Add clFlush(queue) after the clEnqueueSignalSemaphoresKHR at <signal> in signals
    where queue is queue 2, created at stage.c in new_queue
      called from stage.c in stage_set_up
clautoflush: summary: 1 finding, 0 flushes inserted
  1 x clEnqueueSignalSemaphoresKHR [unflushed-semaphore ID]
"""


def test_fresh_markers_get_their_own_advice():
    [finding] = findings([FAULTY, "polls_fresh_markers"], mode="check", grace_ms=20)
    assert finding["fresh_markers"] and place(finding["unflushed"]["site"]) == PLACES["fresh"]
    assert "Keep one marker" in finding["message"] and "Add clFlush" not in finding["message"]


def test_a_flush_by_the_timer_is_a_note_at_info_and_no_finding():
    assert run([FAULTY, "watches_memory"], error_exitcode=7).err == ""
    result = run([FAULTY, "watches_memory"], error_exitcode=7, log="info", log_format="json")
    [note], [summary] = result.messages("note"), result.messages("summary")
    assert (result.status, summary["findings"], note["id"]) == (0, 0, "flushed-by-timer")
    assert place(note["unflushed"]["site"]) == PLACES["watched"] and "needed_by" not in note


def test_only_a_finding_that_fails_the_run_says_how_to_silence_it():
    assert "To silence it" not in run([FAULTY, "dependency"], log="info").err
    assert "To silence it" in run([FAULTY, "dependency"], error_exitcode=7).err
    assert "To silence it" not in run([FAULTY, "watches_memory"], log="info", error_exitcode=7).err


def test_the_kernel_is_named_although_its_handle_has_been_reused():
    [finding] = findings([FAULTY, "launches_named", "culprit"])
    assert finding["unflushed"]["kernel"] == "culprit"


def test_silencing_one_kernel_leaves_another_from_the_same_line(tmp_path):
    (tmp_path / "known").write_text("*:theirs")
    [finding] = findings([FAULTY, "launches_named", "theirs", "ours"], suppress=tmp_path / "known")
    assert finding["unflushed"]["kernel"] == "ours"


def test_the_default_says_nothing():
    assert run([FAULTY, "dependency"]).err == ""


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_same_on_every_driver_whatever_the_timer_does(name):
    def fingerprints(**settings):
        return sorted(found["fingerprint"] for found in findings([PROGRAM, name], **settings))

    expected = fingerprints(mode="check", grace_ms=200, env=EAGER)
    assert not (name.startswith("correct_") and expected)
    assert fingerprints(mode="eager") == fingerprints(env={"SIM_LAG_MS": 5}) == expected
    for driver in filter(offered, ["sim", *REAL_DRIVERS]):
        assert fingerprints(driver=driver, delay_ms=1) == expected, driver


def test_json_fields():
    result = run([FAULTY, "dependency"], log="info", log_format="json", delay_ms=0)
    [active], [finding], [summary] = map(result.messages, ["active", "finding", "summary"])
    assert (active["mode"], active["way"], active["driver"]) == ("fix", "symbols", "Simulated")

    sites = [finding[side].pop("site") for side in ("unflushed", "needed_by")]
    assert [finding[side].pop("stack")[0] for side in ("unflushed", "needed_by")] == sites
    assert finding["suppression"] == f"unflushed-dependency:{finding['fingerprint']}"
    assert finding["unflushed"] == {"call": "clEnqueueNDRangeKernel", "queue": 1, "kernel": "fold"}
    assert finding["needed_by"] == {"call": "clFinish", "queue": 2}
    assert list(map(place, sites)) == [PLACES["produce"], PLACES["consume"]]
    assert (sites[0]["module"], sites[0]["function"]) == (str(FAULTY), "dependency")
    assert (summary["findings"], summary["inserted_flushes"], summary["counts"]) == (1, 3, [
        {"id": "unflushed-dependency", "fingerprint": finding["fingerprint"], "count": 3}])


@pytest.mark.parametrize("level", ["O0", "O2"])
def test_sites_are_the_programs_own_behind_a_wrapper(level):
    found = findings([BUILD / f"tests/findings/wrapped-{level}"])
    assert [place(each[side]["site"]) for each in found for side in ("unflushed", "needed_by")] == [
        PLACES[f"{wrapper} {what}"] for wrapper in ("hpp", "boost")
        for what in ("produce", "consume")]
    assert all("Add queue.flush() after" in each["message"] for each in found)
    assert place(found[0]["queue_created"]["site"]) == PLACES["hpp queues"]


def test_a_stripped_program_gets_an_offset_for_addr2line(tmp_path):
    stripped = shutil.copy(FAULTY, tmp_path)
    assert run(["strip", stripped], preload=False).status == 0
    [finding] = findings([stripped, "dependency"])
    site = finding["unflushed"]["site"]
    assert site.keys() == {"module", "offset"}
    assert PLACES["produce"] in run(["addr2line", "-e", FAULTY, hex(site["offset"])]).out


def test_nothing_is_resolved_until_something_is_reported():
    for name, loads in ("curious", False), ("dependency", True):
        assert ("libdw" in run([FAULTY, name], log="info", env={"LD_DEBUG": "files"}).err) == loads


@pytest.mark.parametrize("words, status", [
    (["dependency"], 7), (["dependency", 0], 7), (["dependency", 3], 3), (["polled"], 7),
    (["called_back"], 7), (["curious"], 0)], ids=str)
def test_error_exitcode(words, status):
    result = run([FAULTY, *words], error_exitcode=7)
    assert result.status == status and ("finding:" in result.err) == (status != 0)


def test_odd_bytes_stay_text(tmp_path):
    program = shutil.copy(FAULTY, tmp_path / 'a "\\\n\udcff%s')
    command = [program, "launches_named", 'k"\\\x1b\udce9é%n']
    [finding] = findings(command)
    assert finding["unflushed"]["kernel"] == 'k"\\\x1béé%n'
    assert finding["unflushed"]["site"]["module"].endswith('a "\\\nÿ%s')
    text = run(command, log="info").err
    assert r'"k"\\x1b\xe9é%n"' in text and r'(a "\\x0a\xff%s+0x' in text


def test_processes_share_a_log_in_whole_lines(tmp_path):
    log = tmp_path / "log"
    processes = [start([PROGRAM, "chain"], log="trace", log_format="json", log_file=log)
                 for _ in range(12)]
    for process in processes:
        process.communicate(timeout=120)
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert ({line["pid"] for line in lines if line["type"] == "summary"} ==
            {process.pid for process in processes})
