"""The rules of docs/findings.md and docs/ci.md, in the form of rules.py."""
CHECK = "findings/test_check_mode.py::test_"
FINDINGS = "findings/test_findings.py::test_"
SAVED = "findings/test_saved.py::test_"
SITES = "findings/test_sites.py::test_"
VERDICT = "findings/test_verdict.py::test_"
OUTLASTS = CHECK + "work_that_outlasts_the_delay_gets_a_note_and_excuses_nothing"

RULES = {
    # What is owed.
    "the program's flush counts": (
        "findings/ledger.c", "ledger_of(queue)->flushed = pos;", ";",
        FINDINGS + "error_exitcode"),
    "a barrier binds the later commands of an out-of-order queue": (
        "findings/audit.c", "in_order || kind == KIND_BARRIER);", "in_order);",
        CHECK + "a_program_that_would_hang_gets_a_finding_and_ends"),
    "an unflushed command is said to be queued": (
        "findings/hooks.c", "*status = CL_QUEUED;", ";",
        CHECK + "only_check_mode_says_that_an_unflushed_command_is_queued"),
    "a flush excuses a query for times": (
        "findings/queries.c", "ledger_is_flushed(&candidate->need) ?", "false ?",
        CHECK + "profiling_times_are_given_and_judged_by_what_follows"),

    # The grace.
    "a thread that may yet flush gets longer than the grace": (
        "findings/grace.c", "&& standstill.lasted_ms && !standstill.timed ?", "?",
        CHECK + "another_thread_flushes_later_than_the_grace"),
    "a sleeping thread is not blocked": (
        "findings/standstill.c", "!= SYS_futex)\n        return false;",
        "!= SYS_futex)\n        return true;",
        CHECK + "a_program_that_does_its_own_work_for_longer_than_the_grace"),
    "a loop that gives up after the grace is a finding": (
        "findings/audit.c", "queries_judge(&audit->long_loop);", "",
        CHECK + "giving_up_while_another_thread_moves_excuses_nothing"),
    "a wait with a timeout gets its callback early": (
        "findings/delayed.c", "still.may_give_up", "false",
        CHECK + "giving_up_while_another_thread_moves_excuses_nothing"),
    "at a standstill the newest callback is the first to be found": (
        "findings/delayed.c", "candidates_of(newest->callback)", "candidates_of(waiting->callback)",
        CHECK + "of_two_delayed_callbacks_only_the_awaited_one_is_found"),

    # Late callbacks.
    "a late callback with no reaction is no finding": (
        "findings/reaction.c", "conclude(false);", "conclude(true);", OUTLASTS),
    "a queue that is still being filled shows no reaction": (
        "findings/reaction.c", "->enqueued.changed_ms <= long_ago", "->enqueued.changed_ms <= now",
        OUTLASTS),
    "the launcher is told of a late callback before it runs": (
        "findings/reaction.c", "lock_defer(&pending);", ";",
        CHECK + "a_process_that_reacts_by_vanishing_still_fails_the_run"),

    # Words.
    "a finding names the kernel that was launched": (
        "findings/audit.c", "event_audit(event)->kernel = name;", ";",
        FINDINGS + "the_kernel_is_named_although_its_handle_has_been_reused"),
    "two kernels from one line are suppressed apart": (
        "findings/finding.c", "finding->kernel,", "NULL,",
        FINDINGS + "silencing_one_kernel_leaves_another_from_the_same_line"),
    "a name that an earlier version cut still matches": (
        "findings/resolve.c", "return name && strlen(name) >= NAME_SIZE", "return false",
        SAVED + "a_saved_suppression_file_silences_what_it_did"),
    "a finding is shown once under a launcher": (
        "findings/report.c", "!in_summary ||", "true ||",
        VERDICT + "there_is_one_summary_in_the_text"),
    "an exit handler's flush takes the note away": (
        "findings/leftovers.c", "need && unflushed_work(need->queue) && !ledger_is_flushed(need)",
        "need", CHECK + "no_note_if_no_work_is_left_in_the_end"),
    "a destructor callback notes the timer's flush": (
        "findings/hooks.c", "audit_destructor_runs();", "", CHECK + "work_that_only_the_timer_ran"),
    "libunwind never uses its pipe": (
        "sites/libunwind.c", "accessors->access_mem = access_stack;", "",
        SITES + "a_program_that_reuses_the_descriptors_of_libunwinds_pipe"),
}
