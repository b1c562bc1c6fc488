"""Each verdict of a hang report, and when reports are made."""
import shlex
import signal

import pytest

from harness import BUILD, run
from places import place, places, steady

FAULTY = BUILD / "tests/hangs/stuck"
PLACES = places("hangs/stuck.c", "findings/owed.c")
STUCK = {"SIM_DEADLOCK": "off"}

CHAIN = """
  clFinish(queue 2) at <finish> in never_set
    waits for kernel "fold" on queue 2, at <launch> in never_set
    waits for clEnqueueWriteBuffer on queue 1, at <write> in never_set
    waits for user event 1, created at <create> in never_set
"""

# The scenario, its verdict, and what the report must hold.
REPORTS = [
    ("never_set", "user-event-unset", f"""\
thread T has been in clFinish(queue 2) for a while
  Cause: user event 1 has not been set. No flush can help.
{CHAIN}
  Look for a path that skips clSetUserEventStatus.
"""),
    ("never_set released", "user-event-released", f"""\
  Cause: user event 1 was released without being set. No flush can help.
{CHAIN}
  Call clSetUserEventStatus before the last clReleaseEvent.
"""),
    ("poll_never_set", "user-event-unset", """\
thread T has been polling clGetEventInfo(an event of queue 1) for a while
  Cause: user event 1 has not been set. No flush can help.
"""),
    ("waits_for_itself", "cycle", """\
  Cause: a cycle: the callback that was given user event 1 waits behind it. No flush can help.

  clWaitForEvents(an event of queue 1) at <await> in waits_for_itself
    waits for clEnqueueMarkerWithWaitList on queue 1, at stage.c in marker
    waits for user event 1, created at stage.c in new_gate
    waits for a callback that was given it, set at <circle> in waits_for_itself
"""),
    ("fresh_markers", "fresh-markers", """\
  Cause: the loop polls a fresh marker each time. No flush can help.
"""),
    ("endless_producer", "all-flushed", """\
  Cause: everything is flushed, so a kernel is stuck or slow. No flush can help.

  clEnqueueReadBuffer(queue 2) at stage.c in fetch_now
    waits for kernel "never_ends" on queue 1, global 64x8, local 16x1, at <endless> in \
launch_endless_kernel

  It waits for no other launch. A slow kernel looks the same. If one is stuck, look for a barrier
  that only some work-items reach, or for work-items that spin on each other.
  To check for both, run again with --kernel-dir=DIR (CLAUTOFLUSH_KERNEL_DIR), and then:
    clautoflush-lint DIR
  If the GPU was reset, the system's log says so: see journalctl -k, or dmesg.
"""),
    ("stuck_driver", "unknown", """\
  Cause: unknown. All that the library saw is flushed, and no kernel is outstanding.
"""),
]


def hang(words, **settings):
    result = run([FAULTY, *words.split()], env=STUCK, hang_after="0.3", on_hang="abort",
                 log_format="json", **settings)
    assert (result.status, result.out) == (-signal.SIGABRT, "ready\n"), result
    [report] = result.messages("hang")
    return report


@pytest.mark.parametrize("words, verdict, text", REPORTS, ids=[row[0] for row in REPORTS])
def test_verdict(words, verdict, text):
    report = hang(words)
    assert text in steady(report["message"], PLACES)
    assert report["verdict"] == verdict and report["waited_ms"] >= 300


def test_an_unflushed_queue_in_check_mode():
    report = hang("dependency", mode="check")
    assert report["verdict"] == "unflushed-queue"
    assert """\
  Cause: queue 1 has not been flushed.

  clFinish(queue 2) at <consume> in dependency
    waits for clEnqueueReadBuffer on queue 2, at stage.c in fetch
    waits for kernel "fold" on queue 1, at <produce> in dependency

  Add clFlush(queue 1) after the last of these commands. --mode=fix does so.
""" in steady(report["message"], PLACES)


def test_json_fields():
    report = hang("never_set")
    assert (report["call"], report["queue"], report["thread"]) == ("clFinish", 2, report["pid"])
    assert [place(step.pop("site")) for step in [report, *report["chain"]]] == [
        PLACES[name] for name in ("finish", "launch", "write", "create")]
    assert report["chain"] == [
        {"call": "clEnqueueNDRangeKernel", "kernel": "fold", "queue": 2},
        {"call": "clEnqueueWriteBuffer", "queue": 1},
        {"call": "clCreateUserEvent", "user_event": 1}]


def test_from_a_spinning_kernel_on_pocl_to_its_line(tmp_path):
    # On a cold cache pocl compiles during the first wait, so the limit cannot be short.
    result = run([FAULTY, "spinning_kernel"], driver="pocl", hang_after=5, on_hang="abort",
                 log_format="json", kernel_dir=tmp_path / "it's here")
    [report] = result.messages("hang")
    [kernel] = report["kernels"]
    assert report["verdict"] == "all-flushed"
    assert (kernel["kernel"], kernel["global"], kernel["local"]) == ("diffuse", [64], [64])

    [advice] = [line for line in report["message"].splitlines() if "To check" in line]
    checker, path = shlex.split(advice.split(": ", 1)[1])
    checked = run([BUILD / checker, path], preload=False)
    assert checked.status == 1 and path == kernel["source"]
    assert f"{path}:7:5: warning: this loop may wait for ever" in checked.out


def slow(*words, **settings):
    result = run([FAULTY, "only_slow", *words], log_format="json", **settings)
    assert result.status == 0, result
    return result.messages()


@pytest.mark.parametrize("how", [[], ["polls"]], ids=str)
def test_the_alarm_is_withdrawn(how):
    report, withdrawal = slow(1, 1000, *how, hang_after="0.2")
    assert (report["type"], withdrawal["type"]) == ("hang", "resumed")
    assert withdrawal["message"].startswith("no hang after all")
    assert "\n" not in withdrawal["message"]


@pytest.mark.parametrize("options", [
    {}, {"hang_after": 0}, {"hang_after": "0.1", "log": "quiet"}], ids=str)
def test_no_report(options):
    assert not slow(1, 300, **options)
