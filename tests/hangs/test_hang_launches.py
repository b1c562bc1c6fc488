"""Which launch is stuck or has failed: the list of kernels, serial mode and failed waits."""
import json
import signal

import pytest

from hanging import FOLDER, following, next_message, report, source_at, text_of
from harness import run

LAUNCH = "clEnqueueNDRangeKernel"
SYSTEM_LOG = "If the GPU was reset, the system's log says so: see journalctl -k, or dmesg."


def counts(found):
    return [(step["kernel"], step["launches"]) for step in found["kernels"]]


@pytest.mark.parametrize("layers", [60, 600])
def test_every_kernel_that_may_be_stuck_is_listed(layers):
    found = report(f"one_layer_differs {layers} never_ends", "clFinish")
    assert counts(found) == [("ping", layers // 2 - 1), ("pong", layers // 2), ("never_ends", 1)]
    assert (found["launches"], found["launches_left_out"]) == (layers, 0)
    text = text_of(found)
    assert f'"pong" on queue 1, {layers // 2} times, first with global 2x2, local 1x2, at' in text
    assert f"The library cannot tell which of these {layers} launches it is" in text
    assert f"clautoflush --mode=serial --kernel-dir=kernels {FOLDER}/hanging ..." in text
    assert SYSTEM_LOG in text


def test_hundreds_of_kernels_are_listed_and_none_is_singled_out(tmp_path):
    found = report("many_kernels", "clFinish", kernel_dir=tmp_path)
    assert counts(found) == [(f"k{i}", 2) for i in range(300)] + [("never_ends", 1)]
    assert f"To check them all: clautoflush-lint {tmp_path} " in text_of(found)


def test_only_launches_that_the_wait_needs_are_listed():
    found = report("waits_in_the_middle", "clWaitForEvents", hang_after=0.4)
    assert counts(found) == [("ping", 1), ("never_ends", 1)]


def test_a_kernel_keeps_its_name_when_its_handle_is_reused():
    assert counts(report("handle_is_reused", "clFinish")) == [("never_ends", 1), ("ping", 1)]
    assert report("handle_is_reused gated", "clFinish")["chain"][0]["kernel"] == "never_ends"


def test_a_kernel_on_another_queue_may_hold_the_device():
    found = report("device_is_held", "clFinish")
    assert (counts(found), found["busy_queue"]) == ([("fold", 1)], 2)
    assert "Queue 2 has launches that have not been seen to end, too." in text_of(found)


def launch_report(process, kernel):
    """On a busy machine, or while a driver compiles, an innocent launch may be slow too."""
    while True:
        found = next_message(process, "hang", call=LAUNCH)
        if found["kernels"][-1]["kernel"] == kernel:
            return found


@pytest.mark.parametrize("driver, words", [
    ("sim", "600 never_ends"), ("sim", "600 never_ends out-of-order"), ("pocl", "6 never_ends")])
def test_serial_mode_names_the_launch_and_the_folder_keeps_it(driver, words, tmp_path):
    size = int(words.split()[0]) // 2 + 1
    with following(["one_layer_differs", *words.split()], driver=driver, mode="serial",
                   kernel_dir=tmp_path) as process:
        found = launch_report(process, "never_ends")
    assert (found["verdict"], counts(found)) == ("all-flushed", [("never_ends", 1)])
    assert (f"global {size}x2, local 1x2, at <launch_sized> It waits for no other launch."
            in text_of(found))
    assert 'To check "never_ends": clautoflush-lint' in text_of(found)

    [file] = tmp_path.glob("*.running")
    running = json.loads(file.read_text())
    assert (running["kernel"], running["global"]) == ("never_ends", [size, 2])
    assert running["message"] == 'kernel "never_ends" was launched, and was not seen to complete'
    assert running["source"] == found["kernels"][0]["source"]
    assert running["site"]["offset"] == found["site"]["offset"]


@pytest.mark.parametrize("call, verdict", [(LAUNCH, "in-call"), ("clFlush", "all-flushed")])
def test_serial_mode_on_a_driver_that_runs_the_kernel_inside_a_call(call, verdict):
    found = report(f"stuck_inside_launch {call}", LAUNCH, mode="serial")
    assert found["verdict"] == verdict
    assert 'kernel "ping" on queue 1, global 5x2, local 1x2, at <launch_sized>' in text_of(found)


def test_serial_mode_admits_a_launch_that_it_could_not_wait_for():
    found = report("stuck_behind_opened_gate", LAUNCH, mode="serial")
    assert counts(found) == [("never_ends", 1), ("ping", 1)]
    assert "Serial mode does not wait for one that is behind a user event" in text_of(found)


@pytest.mark.parametrize("driver", ["sim", "pocl"])
def test_serial_mode_hangs_no_program_that_has_gates(driver, tmp_path):
    result = run([FOLDER / "hanging", "launches_behind_gates"], driver=driver, mode="serial",
                 kernel_dir=tmp_path)
    assert result.status == 0 and "right" in result.out, result
    assert not list(tmp_path.glob("*.running"))


def test_serial_mode_names_the_launch_that_fails(tmp_path):
    with following(["one_layer_differs", "60", "fails"], mode="serial", hang_after=0,
                   kernel_dir=tmp_path) as process:
        found = next_message(process, "failed")
        while not list(tmp_path.glob("*.failed")):
            assert process.poll() is None
    assert text_of(found) == (
        f"on thread T, the wait after {LAUNCH}(queue 1) failed with error -5 (CL_OUT_OF_RESOURCES) "
        f"{LAUNCH}(queue 1) at <launch_sized> "
        'waited for kernel "fails" on queue 1, global 31x2, local 1x2, at <launch_sized> '
        + SYSTEM_LOG)
    [file] = tmp_path.glob("*.failed")
    assert json.loads(file.read_text())["kernel"] == "fails"


def lines_until_dropped(process):
    return "".join(iter(process.stdout.readline, "dropped\n"))


def test_a_failed_wait_is_named_at_v_and_its_repeats_are_limited():
    with following(["drops_errors"], log="info", hang_after=30) as process:
        found = next_message(process, "failed")
        assert lines_until_dropped(process).count('"type":"failed"') == 2
    assert (found["error"], counts(found)) == (-14, [("ping", 1), ("fails", 1)])
    assert ("clWaitForEvents(an event of queue 1) failed with error -14 "
            "(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)") in text_of(found)
    assert "clWaitForEvents" in source_at(found["site"])
    assert "--mode=serial" in found["message"] and SYSTEM_LOG in text_of(found)


def test_a_failed_user_event_is_not_taken_for_a_reset():
    with following(["drops_a_cancellation"], log="info") as process:
        text = text_of(next_message(process, "failed"))
    assert text.endswith("waited for user event 1, created at <new_gate> "
                         "That user event was given the status -5 at <drops_a_cancellation>")


def test_by_default_failed_waits_are_only_in_the_state():
    with following(["drops_errors"], dump_signal="USR1", hang_after=0) as process:
        assert not lines_until_dropped(process)
        process.send_signal(signal.SIGUSR1)
        state = next_message(process, "state")
    assert (state["failed_wait_count"], len(state["failed_waits"])) == (10, 4)
    assert counts(state["failed_waits"][0]) == [("ping", 1), ("fails", 1)]
    assert "earlier, on thread T, clWaitForEvents(an event of queue 1) failed" in text_of(state)
    assert "... 6 more waits failed, and then:" in text_of(state)
