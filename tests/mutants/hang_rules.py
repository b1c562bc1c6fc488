"""The rules of docs/hangs.md and of the kernel folder, in the form of rules.py."""
ALARMS = "hangs/test_hang_alarms.py::test_"
LAUNCHES = "hangs/test_hang_launches.py::test_"
PLACES = "hangs/test_hang_places.py::test_"
PROGRESS = "hangs/test_hang_progress.py::test_"
VERDICTS = "hangs/test_hang_verdicts.py::test_"
FOLDER = "kernels/test_kernel_dir.py"

RULES = {
    # Never false.
    "a wait for a user event is only slow while work completes": (
        "hangs/progress.c", "user->references ? process_ms : 0", "0",
        PROGRESS + "a_wait_beside_progress_is_only_slow"),
    "a wait is only slow while its queue advances": (
        "hangs/progress.c", "return latest;", "return 0;",
        PROGRESS + "a_wait_beside_progress_is_only_slow"),
    "a glance at an awaited event is no poll": (
        "hangs/poll.c", "(ended && event_was_awaited(event))", "false",
        PROGRESS + "a_program_that_knows_the_outcome_is_idle"),
    "a callback is not awaited once its command was seen to fail": (
        "hangs/callbacks.c", "need->pos <= queue_notes(need->queue)->seen_to_fail", "false",
        PROGRESS + "a_program_that_knows_the_outcome_is_idle"),
    "time spent stopped does not count": (
        "hangs/watch.c", "(elapsed < slack_ms ? elapsed : slack_ms)", "elapsed",
        ALARMS + "time_spent_stopped_does_not_count"),
    "what may yet go on is not aborted": (
        "hangs/alarm.c", "options.on_hang == HANG_ABORT && may_abort(found)",
        "options.on_hang == HANG_ABORT", ALARMS + "what_may_yet_go_on_is_not_aborted"),
    "a queue that needs no flush is not blamed": (
        "hangs/diagnose.c", "!runs_unflushed && ", "",
        VERDICTS + "a_queue_that_runs_without_a_flush_is_not_blamed"),

    # Never lost.
    "progress does not hide a released user event": (
        "hangs/progress.c", "user->references ? process_ms : 0", "process_ms",
        PROGRESS + "progress_does_not_hide_a_released_user_event"),
    "threads with one cause share a report": (
        "hangs/alarm.c", "share_with_threads(job, alarm->cause);", ";",
        PROGRESS + "threads_with_one_cause_share_a_report_and_the_next_hang_gets_its_own"),
    "repeats at one site are limited": (
        "hangs/repeats.c", "shortfall(waited_ms, 2 * history->longest_ms)", "0",
        PROGRESS + "repeats_are_put_off_at_their_own_site_only"),
    "a new site is reported at once": (
        "hangs/repeats.c", "(uintptr_t)site}", "0}",
        PROGRESS + "repeats_are_put_off_at_their_own_site_only"),
    "a report passes a test runner's capture": (
        "hangs/deliver.c", "if (original >= 0)", "if (false)",
        PLACES + "under_pytest_a_report_is_seen_and_says_what_gives_python_lines"),

    # The very launch.
    "launches beyond the ring are counted": (
        "hangs/launch_list.c", " + add_counters(found, from, span, false)", "",
        LAUNCHES + "every_kernel_that_may_be_stuck_is_listed"),
    "a count starts again once its launches have ended": (
        "hangs/launches.c", "LIKELY(PEEK(counter->last) > finished)", "PEEK(counter->last)",
        LAUNCHES + "every_kernel_that_may_be_stuck_is_listed"),
    "later launches are not listed": (
        "hangs/launch_list.c", " && step.first <= span->until", "",
        LAUNCHES + "only_launches_that_the_wait_needs_are_listed"),
    "a kernel keeps its name when its handle is reused": (
        "kernels/programs.c", "kernels_tag(kernel, tag);", "",
        LAUNCHES + "a_kernel_keeps_its_name_when_its_handle_is_reused"),
    "serial mode lists no launch that it has waited for": (
        "hangs/launches.c", "if (!launches || need_has_ended(ended))", "if (true)",
        LAUNCHES + "serial_mode_names_the_launch_and_the_folder_keeps_it"),
    "the folder keeps no launch that has returned": (
        "kernels/running.c", "unlink(running);", ";",
        LAUNCHES + "serial_mode_hangs_no_program_that_has_gates"),
    "a failed wait is silent by default": (
        "hangs/failures.c", "call->kind == KIND_LAUNCH ? LOG_WARN : LOG_INFO", "LOG_WARN",
        LAUNCHES + "by_default_failed_waits_are_only_in_the_state"),
    "a binary is traced to its source": (
        "kernels/programs.c", "size > 1 || !info.from_binary", "true",
        VERDICTS + "a_binary_is_traced_to_its_source"),
    "a launch is recorded once": (
        "kernels/launch_file.c", "found = strcmp(line, wanted) == 0;", "", FOLDER),
    "launches past the limit are merged": (
        "kernels/launching.c", "record_merged(key, &kernel, &launch);", ";", FOLDER),

    # The user's line.
    "a user event gets a stack": (
        "hangs/places.c", "observer->locate_rare = locate;", "",
        PLACES + "a_user_event_is_placed_at_the_users_line_behind_a_wrapper"),
    "a debug file must fit its checksum": (
        "sites/debug_link.c", " && checksum_of(fd) == checksum", "",
        PLACES + "a_debug_link_is_followed_without_the_network"),

    # No harm.
    "the watch allocates nothing until it reports": (
        "hangs/watch.c", "progress_sample(now);",
        "progress_sample(now); __builtin_free(__builtin_malloc(now));",
        PROGRESS + "the_watch_allocates_nothing_in_a_healthy_program"),
    "a handler that was removed is not called": (
        "hangs/signal.c", "ours.sa_sigaction = handlers[index];",
        "ours.sa_sigaction = handlers[0]; claims[0].replaced = present;",
        ALARMS + "a_handler_that_was_removed_is_not_called"),
}
