"""The cause that a report gives, for each kind of hang."""
from pathlib import Path

import pytest

from hanging import FOLDER, HANG_AFTER_MS, following, next_message, report, source_at, text_of
from harness import driver_version

POLL = "clGetEventInfo"
CALLBACK = "clSetEventCallback"
READ = "clEnqueueReadBuffer"
OUT_OF_ORDER = "Queue 4 is out-of-order, but the driver may be running it in order"
ENDLESS = 'waits for kernel "never_ends" on queue 1, global 8, at <launch>'

# The scenario, the driver, the call that is reported, the verdict, and parts of the text.
REPORTS = [
    ("poll_behind_failure", "sim", POLL, "failed-event",
     "user event 1 has failed with status -5, set at <poll_behind_failure>",
     "End the loop at a negative status too."),
    ("wait_behind_failure", "pocl", "clWaitForEvents", "failed-event",
     "user event 1 has failed with status -1, set at <wait_behind_failure>",
     'waits for kernel "fold" on queue 1, at <step> waits for user event 1'),
    ("callback_behind_failure", "pocl", CALLBACK, "failed-event", "has failed with status -7"),
    ("stuck_after_failure", "sim", "clFinish", "all-flushed", ENDLESS),
    ("poll_for_running", "sim", POLL, "ended-event", "Cause: the event completed long ago"),
    ("poll_times_without_profiling", "sim", "clGetEventProfilingInfo", "all-flushed",
     "the command has no times yet", "without CL_QUEUE_PROFILING_ENABLE"),
    ("fork_then_wait", "pocl", "clFinish", "forked",
     "Cause: this process was forked after OpenCL was in use", "by spawn or exec"),
    ("fork_then_wait querying", "pocl", "clFinish", "forked"),
    ("fork_then_gate", "sim", READ, "user-event-unset", "user event 1 has not been set"),

    ("callback_wants_mutex", "pocl", "clFinish", "callback-running",
     "a callback on thread T has not returned. It was set at "
     "<start_callback_that_wants_our_mutex>"),
    ("callback_wants_mutex", "sim", CALLBACK, "callback-running",
     "thread T has been running the callback of clSetEventCallback(an event of queue 1)"),
    ("release_meets_callback", "sim", "clReleaseMemObject", "callback-running"),
    ("callback_stuck_in_busy_program", "sim", CALLBACK, "callback-running"),
    ("destructor_never_returns", "pocl", "clReleaseMemObject", "callback-running",
     "It was set at <destructor_never_returns>"),
    ("destructor_sticks_later", "pocl", "clSetMemObjectDestructorCallback", "callback-running",
     "has been running the callback of clSetMemObjectDestructorCallback for a while",
     "It was set at <destructor_sticks_later>"),
    ("host_function_never_returns", "sim", "clFinish", "callback-running",
     "waits for a callback that was given it, set at <host_function_never_returns>"),
    ("callback_reads_back gated", "sim", READ, "blocks-in-callback",
     "a callback on thread T is blocked in clEnqueueReadBuffer. It was set at "
     "<callback_reads_back>", "OpenCL does not allow a callback to block."),
    ("future_behind_gate", "sim", CALLBACK, "user-event-unset",
     "thread T has had no callback from clSetEventCallback(an event of queue 1) for a while",
     '<future_behind_gate> waits for kernel "fold" on queue 1, at <step> waits for user event 1'),
    ("future_behind_kernel", "sim", CALLBACK, "all-flushed", ENDLESS),
    ("host_function_behind_kernel", "sim", "clFinish", "all-flushed",
     f"waits for a callback that was given it, set at <host_function_behind_kernel> {ENDLESS}"),
    ("hidden_host_function_behind_kernel", "sim", "clFinish", "user-event-unset",
     "It may be left to a callback that has yet to finish, set at <hidden_host_function"),

    ("inserted_flush_sticks query", "sim", POLL, "in-call",
     "inside a clFlush that the library inserted", "--mode=check shows"),
    ("inserted_flush_sticks", "sim", "clFlush", "in-call",
     "clFlush(queue 1) at the library's own thread"),
    ("release_behind gate", "sim", "clReleaseMemObject", "in-call",
     "may wait for user event 1", "Some drivers wait in this call for earlier commands."),
    ("release_behind kernel", "sim", "clReleaseMemObject", "in-call",
     'may wait for kernel "never_ends" on queue 2'),
    ("release_queue_behind_gate", "sim", "clReleaseCommandQueue", "user-event-unset"),

    ("out_of_order_gate clWaitForEvents", "sim", "clWaitForEvents", "user-event-unset",
     OUT_OF_ORDER),
    (f"out_of_order_gate {READ}", "sim", READ, "user-event-unset", OUT_OF_ORDER),
    ("out_of_order_kernel", "sim", READ, "all-flushed", OUT_OF_ORDER),

    ("out_of_order_two_gates", "sim", "clWaitForEvents", "user-event-unset",
     "user event 2 has not been set"),
    ("native_kernel_never_returns", "pocl", "clFinish", "unknown",
     "waits for something that the library cannot see", "waits for clEnqueueNativeKernel"),
    ("semaphore_never_signalled", "sim", "clFinish", "unknown",
     "waits for clEnqueueWaitSemaphoresKHR on queue 1, at <semaphore_never_signalled>"),
    ("stuck_among_transfers", "sim", "clFinish", "all-flushed",
     f'{ENDLESS} waits for kernel "fold" on queue 1, global 1, local 1, 40 times'),
    ("stuck_among_many_events 9000", "sim", "clWaitForEvents", "all-flushed", ENDLESS),
    ("stuck_among_many_events 20000", "sim", "clWaitForEvents", "all-flushed", ENDLESS),

    ("map_behind_kernel", "sim", "clEnqueueMapBuffer", "all-flushed", ENDLESS),
    ("unmap_waits_for_its_list", "sim", "clEnqueueUnmapMemObject", "user-event-unset",
     "This call need not wait, but on some drivers it does."),
    ("read_after_host_function", "sim", READ, "unknown", "no kernel is outstanding"),
    ("release_at_exit", "sim", "clReleaseCommandQueue", "in-call", "at <release_queue>"),
    ("release_beside_other_thread", "sim", "clReleaseEvent", "in-call",
     'may wait for kernel "never_ends" on queue 2'),
]

# These rely on pocl getting stuck in that very call, which version 7 does not.
ONLY_OLD_POCL = {"wait_behind_failure", "callback_behind_failure", "callback_wants_mutex",
                 "destructor_never_returns"}


@pytest.mark.parametrize("row", REPORTS, ids=[f"{row[0]} on {row[1]}" for row in REPORTS])
def test_verdict(row):
    words, driver, call, verdict, *parts = row
    if driver == "pocl" and words in ONLY_OLD_POCL and (driver_version(driver) or ()) >= (7,):
        pytest.skip(f"pocl 7 is not stuck in {call} here")
    found = report(words, call, driver=driver)
    assert found["verdict"] == verdict, found["message"]
    for part in parts:
        assert part in text_of(found)
    assert all(len(line) <= 100 for line in found["message"].splitlines()[1:] if "+0x" not in line)


@pytest.mark.parametrize("words, call", [("lost_callback", CALLBACK), ("lost_callback gate", READ)])
def test_a_callback_that_the_driver_has_lost(words, call):
    found = report(words, call, env={"SIM_FAULTS": "drops_late_callbacks"})
    assert "The event has completed, but the driver has not called back." in found["message"]


def test_a_user_event_that_is_being_set_is_not_blamed():
    found = report("stuck_setting_gate", "clSetUserEventStatus")
    assert (found["verdict"], found["chain"]) == ("in-call", [])
    assert "Some drivers run the commands that waited for the event" in text_of(found)


def test_a_failure_has_its_status_and_line():
    found = report("poll_behind_failure", POLL)
    assert found["status"] == -5
    assert source_at(found["failed_at"]) == "CL(clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES));"


def test_order_is_not_mentioned_where_the_wait_is_for_the_whole_queue():
    assert "out-of-order" not in report("out_of_order_gate clFinish", "clFinish")["message"]


@pytest.mark.parametrize("call", [
    "clCreateContext", "clCreateCommandQueue", "clCreateBuffer", "clCreateKernel", "clEnqueueTask",
    READ, "clFlush", POLL, "clSetUserEventStatus", "clReleaseEvent", "clReleaseMemObject",
    "clReleaseKernel", "clReleaseProgram", "clReleaseCommandQueue", "clReleaseContext",
    "clSVMAlloc", "clSVMFree", "clGetProgramBuildInfo"])
def test_any_call_is_watched(call):
    found = report(f"stuck_in {call}", call, delay_ms=0)
    assert found["verdict"] == "in-call" and f"has been in {call}" in found["message"]
    assert call in source_at(found["site"])


def test_a_build_gets_ten_times_the_limit(tmp_path):
    with following(["compiler_never_returns", tmp_path / "pipe"], driver="pocl",
                   env={"STAGE_WORK": "transfers"}) as process:
        found = next_message(process, "hang", call="clBuildProgram")
    assert found["verdict"] == "in-call" and found["waited_ms"] >= 10 * HANG_AFTER_MS
    assert "The compiler may only be slow." in text_of(found)


def test_a_driver_that_never_loads():
    """A process that only lists platforms gets no thread by default."""
    found = report("stuck_in nothing", "clGetPlatformIDs", log="info",
                   env={"OCL_ICD_VENDORS": FOLDER / "stuck_icd.so"})
    assert found["verdict"] == "in-call"


@pytest.mark.parametrize("kernels", ["one", "new"])
def test_a_backlog_is_counted(kernels):
    found = report(f"backlog {kernels}", "clFinish")
    assert (found["verdict"], found["launches"]) == ("backlog", 20001)
    assert "20001 launches have not been seen to end, so the device may only be" in text_of(found)
    assert 'waits for kernel "ping" on queue 1, 20000 times' in text_of(found)


@pytest.mark.parametrize("kernels", ["alternating", "new-alternating"])
def test_kernels_that_alternate_are_counted(kernels):
    found = report(f"backlog {kernels}", "clFinish")
    assert [(step["kernel"], step["launches"]) for step in found["kernels"]] == [
        ("never_ends", 1), ("ping", 10000), ("pong", 10000)]


def test_a_loop_on_a_command_buffers_state_is_a_poll():
    if (driver_version("pocl") or ()) >= (7,):
        pytest.skip("pocl 7 has no pending state")
    found = report("poll_command_buffer", "clGetCommandBufferInfoKHR", driver="pocl")
    assert found["verdict"] == "user-event-unset"
    assert "polling clGetCommandBufferInfoKHR(a command buffer of queue 1)" in text_of(found)


def test_a_queue_that_runs_without_a_flush_is_not_blamed():
    assert report("kernels_share_a_channel", "clFinish", driver="pocl")["verdict"] == "all-flushed"


def test_another_unflushed_queue_may_be_the_cause():
    found = report("kernels_share_a_channel", "clFinish", mode="check")
    assert (found["verdict"], found["unflushed_queue"]) == ("unflushed-queue", 2)
    assert "queue 2 has not been flushed, and may hold work that this needs" in text_of(found)
    assert "everything is flushed" not in text_of(found)


def test_another_unflushed_queue_does_not_hide_a_user_event():
    found = report("gate_beside_unflushed_queue", READ, mode="check")
    assert found["verdict"] == "user-event-unset"
    assert "Queue 2 has not been flushed. If the program sets the user event" in text_of(found)
    assert "No flush can help" not in text_of(found)


def test_a_binary_is_traced_to_its_source(tmp_path):
    found = report("kernel_from_binary", "clFinish", driver="pocl", kernel_dir=tmp_path)
    saved = Path(found["kernels"][0]["source"])
    assert saved.parent == tmp_path and "never_ends" in saved.read_text()
    assert f'To check "never_ends": clautoflush-lint {saved}' in found["message"]


@pytest.mark.parametrize("words, call, line", [
    ("", "clFinish", "return queue.finish();"), ("polls", POLL, "behind.getInfo<")])
def test_the_site_is_the_users_line_behind_a_wrapper(words, call, line):
    assert line in source_at(report(words, call, program="behind_hpp")["site"])
