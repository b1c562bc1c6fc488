"""Each rule of docs/design.md: where it stands, what removes it, and the tests that must notice."""
SCENARIOS = "cure/test_scenarios.py::"
EXACT = SCENARIOS + "test_exactly_these_flushes"
LIKE = SCENARIOS + "test_on_each_personality"
RACE = "cure/test_races.py::test_forced_race"
FUZZ = "random/test_fuzz.py::test_on_the_simulated_driver"
EXTENSION = "binding/test_extensions.py::test_extension"
HABITS = "drivers/test_habits.py"
CURES = "drivers/test_cures.py"
RESULTS = "drivers/test_results.py"
PROCESS = "process/test_process.py"
FAULTS = "process/test_faults.py"
EXITS = "process/test_exits.py"
TIMING = "cure/test_timing.py::"
EARLY = "drivers/test_early_flushes.py::"
CLVK = "drivers/test_clvk.py::"
QUITTING = "process/test_quitting.py::"
RESOURCES = "process/test_resources.py::"
LEARNS = TIMING + "test_only_the_first_of_forty_waits_pay_the_pause"
PILES_UP = TIMING + "test_a_program_that_piles_up_memory_is_flushed_sooner"
CALLBACKS = TIMING + "test_setting_a_callback_flushes_only_where_nothing_else_would_in_time"
NO_GUESS = EARLY + "test_a_device_that_submits_at_once_gets_no_guess"
AFTER_FLUSH = CLVK + "test_after_each_kind_of_flush"

RULES = {
    # Demands.
    "a wait flushes what its queue depends on": (
        "model/demand.c", "if (queue->edges.undemanded)", "if (false)", EXACT),
    "dependencies are followed through any number of queues": (
        "model/demand.c", "queue_push(&stack, edge->need.queue);",
        "edge->need.queue->edges.undemanded = NULL;", EXACT),
    "a wait flushes only what it needs": (
        "calls/wait.c", "if (need_is_gated(&need))", "if (true)", EXACT),
    "a flushed queue is left alone": (
        "model/demand.c", "raise_to(&demand->demanded, submission->pos);", ";", FUZZ),
    "clWaitForEvents flushes every listed queue first": (
        "calls/wait.c", "several |= last && last->queue != need->queue;", "", EXACT),
    "a query demands its event": (
        "calls/query.c", "demand_queue(need->queue, need->pos);", ";", EXACT),
    "a glance that could deadlock brings no flush": (
        "flush/guess.c", "return !seen_polling;", "return false;",
        EARLY + "test_a_workaround_stays_out_of_the_programs_own_code"),
    "a poll is flushed where a glance is not": (
        "flush/guess.c", "if (!may_deadlock || seen_polling ||", "if (!may_deadlock ||",
        EARLY + "test_a_poll_is_cured_where_a_glance_is_spared[polls_native_kernels-oclgrind]"),
    "a callback demands its event": (
        "calls/callback.c", "demand_queue(need.queue, need.pos);", ";", EXACT),
    "a wait on a user event demands the context": (
        "calls/wait.c", "demand_context(need_context(need));", ";", EXACT),
    "a gated wait demands the context": (
        "calls/wait.c", "demand_context(queue->context);", ";", EXACT),
    "a gated query demands the context": (
        "calls/query.c", "demand_context(need_context(need));", ";", FUZZ),
    "a blocking free demands the context": (
        "calls/wait.c", "demand_context(context);", ";", EXTENSION),
    "a queue is flushed before its first gated command": (
        "calls/enqueue.c", "if (added.gates)", "if (false)", FUZZ),
    "a flush is repeated when a gate opens": (
        "model/demand.c", "queue->demand.flushed = pos;", ";", EXACT),
    "a semaphore signal is flushed at once": (
        "calls/enqueue.c", "KIND_SIGNAL || enqueue->kind == KIND_COMMAND_BUFFER ||\n",
        "KIND_OTHER ||", EXTENSION),
    "the timer flushes what is left": (
        "flush/guess.c", "demand_queue(queue, guess->newest);",
        "demand_hide_from_timer(queue); return;", EXACT),

    # Guesses.
    "a quiet program gets a pause": (
        "flush/guess.c", "return quick ? QUICK_MS : 0;", "return QUICK_MS;",
        EARLY + "test_a_short_pause_brings_no_flush"),
    "a queue that relies on the timer gets it quickly": (
        "flush/guess.c", "guess->is_relied_on = true;", ";", LEARNS),
    "after three pauses, every queue does": (
        "flush/guess.c", "pauses_unanswered++;", ";", LEARNS),
    "a program that only slept does not rely on it": (
        "flush/guess.c", "if (now - guess->trial.ms <= REACTION_MS) {", "if (true) {",
        TIMING + "test_a_program_that_only_slept_keeps_its_pause"),
    "released buffers do not wait for a pause": (
        "calls/memory.c", "guess_note_release();", ";", PILES_UP),
    "nor does a flood of commands": (
        "flush/guess.c", ">= MOST_UNFLUSHED", "== NEVER", PILES_UP),
    "a program that never pauses is still flushed": (
        "flush/guess.c", "now - guess->oldest_ms >= PAUSE_MS ||", "",
        TIMING + "test_one_that_only_keeps_enqueuing_gets_the_pause_and_no_more"),
    "a callback is left to the timer": (
        "calls/callback.c", "unflushed && guess_callback_is_urgent(queue)", "unflushed", CALLBACKS),
    "unless the queue has relied on that": (
        "flush/guess.c", "guess->callbacks_rely = true;", ";", CALLBACKS),
    "FLUSH_EVERY splits a burst": (
        "calls/enqueue.c", "(options.flush_every &&", "(false &&",
        TIMING + "test_flush_every_splits_a_burst"),

    # The model.
    "a failed wait flushes nothing": (
        "calls/wait.c", "submission_end(submission, succeeded);",
        "submission_end(submission, true);", EXACT),
    "a failed enqueue leaves no edge": (
        "calls/enqueue.c", "edges_retract(state->queue, state->serial);", "", EXACT),
    "a flush covers the count read before it": (
        "model/demand.c", "lasts ? submission->pos :", "lasts ? queue->count.enqueued :", RACE),
    "an edge is demanded at once if its queue is waited on": (
        "model/edges.c", "if (queue->demand.submissions)", "if (false)", RACE),
    "a reused handle replaces its record": (
        "../include/calls/enqueue.h", "event->need = enqueue_need(queue, pos, enqueue);", "", RACE),
    "threads that race on a queue earn no credit": (
        "model/count.c", "raise_to(&queue->count.unordered_until, queue->count.enqueued);", "",
        RACE),
    "an event that has left the table is recalled": (
        "model/event.c", "POKE(events_missing, true);", ";", CURES),
    "a change of a queue's order is followed": (
        "calls/queue.c", "queue_set_order(queue, enable);", ";", CURES),

    # No harm.
    "no lock is held across a flush": (
        "drivers/oclgrind.c", "error = driver->api->clFlush(handle);",
        "lock(), error = driver->api->clFlush(handle), unlock();", LIKE),
    "a demand on a blocked queue is replayed": (
        "model/demand.c", "        demand_mark_due(queue);\n    else", ";\nelse", RACE),
    "clFinish waits on a marker after an inserted flush": (
        "drivers/cautious.c", "    .finish = finish,\n", "", RACE),
    "retains are counted": (
        "model/queue.c", "queue->references++;", ";", EXACT),
    "the last release waits for a flush of ours": (
        "flush/release.c", "if (queue->demand.inserting) {", "if (false) {", RACE),
    "errno is kept": (
        "../include/os/base.h", "errno = *kept;", "(void)kept;",
        SCENARIOS + "test_errno_is_kept"),
    "threads block all signals": (
        "os/worker.c", "sigfillset(&all);", "sigemptyset(&all);",
        PROCESS + "::test_sigwait_gets_its_signal"),
    "an idle thread ends": (
        "os/worker.c", "while (worker->woken || !worker->idle);", "while (true);",
        PROCESS + "::test_idle_process_has_no_thread_of_the_library"),
    "fork waits out our flushes": (
        "entry/life.c", "flush_before_fork();", ";",
        PROCESS + "::test_fork_waits_for_the_timer_and_the_child_gets_its_own"),
    "our threads sleep through a fork": (
        "flush/pause.c", "workers_pause_for_fork();", ";",
        "process/test_host.py::test_every_child_is_cured_while_the_librarys_threads_tick"),
    "exit holds the timer back": (
        "entry/life.c", "flush_before_exit();", ";",
        EXITS + "::test_timer_stops_before_exit_handlers"),
    "without memory, every enqueue is flushed": (
        "calls/enqueue.c", "flush_blindly(thread_library(self), enqueue->handle);", ";", FAULTS),
    "a failed flush is tried again": (
        "flush/flush.c", "flush_end_relocking(&submission, error == CL_SUCCESS);",
        "flush_end_relocking(&submission, true);", FAULTS + "::test_failed_flush_is_tried_again"),
    "the timer gives up on a flush that always fails": (
        "flush/flush.c", "demand_hide_from_timer(queue);", ";",
        FAULTS + "::test_timer_gives_up_on_a_flush_that_always_fails"),
    "a call flushes each queue once": (
        "flush/flush.c", "queue->flushing.round = round;", ";",
        EARLY + "test_a_call_flushes_a_queue_once_whatever_others_demand"),
    "exit waits for the work that we started": (
        "flush/flush.c", "queue->flushing.last_ms = now_ms();", ";",
        QUITTING + "test_work_that_the_library_started_ends_before_the_exit_handlers"),
    "but only for a moment": (
        "flush/pause.c", "#define EXIT_AWAIT_MS 1000", "#define EXIT_AWAIT_MS 6000",
        QUITTING + "test_a_backlog_on_six_queues_holds_exit_up_only_once"),
    "no call follows clDeinitLayer": (
        "entry/layer.c", "flush_stop();", ";",
        "binding/test_endings.py::test_no_driver_call_follows_the_layers_end"),
    "exit does not wait for the dynamic linker": (
        "entry/life.c", "if (!next_exit)", "if (true)",
        "binding/test_endings.py::test_exit_beside_a_constructor"),
    "a full stderr holds nothing up": (
        "log/log.c", " && has_room(fd)", "", RESOURCES + "test_a_full_stderr_holds_nothing_up"),
    "a thread's stack has room for thread-local data": (
        "os/worker.c", " + modules_thread_data()", "",
        RESOURCES + "test_a_report_has_stack_enough_beside_thread_local_data"),
    "callbacks that never run take bounded memory": (
        "model/callback.c", "records < MOST_RECORDS", "true", RESOURCES + "test_memory_stays_flat"),
    "so does traffic past a gate": (
        "model/edges.c", "    compact_gated(queue);\n", "", RESOURCES + "test_memory_stays_flat"),

    # Unknown drivers.
    "the marker comes before clFinish": (
        "drivers/cautious.c", "return marker_then_finish(driver, queue, handle);", ";",
        AFTER_FLUSH),
    "the release of a queue that we drained is put off": (
        "drivers/cautious.c", ".puts_off_release = puts_off_release,", "", AFTER_FLUSH),
    "no flush meets a closed gate": (
        "drivers/cautious.c", "if (queue->gate.sent)", "if (false)", HABITS),
    "a gate that the driver has yet to get proves nothing": (
        "drivers/cautious.c", "!is_being_enqueued_on(handle)", "true", RACE),
    "a flush that might block is a courier's": (
        "drivers/cautious.c", "may_block ? FLUSH_ELSEWHERE", "may_block ? FLUSH_HERE", HABITS),
    "a thread with company does not flush before its own wait": (
        "drivers/cautious.c", " || may_close_cycle()", "", RACE),
    "a late flush cures what no other may": (
        "drivers/cautious.c", "could_help ? FLUSH_LATE", "could_help ? FLUSH_NOT_YET", CURES),
    "1.1's calls are sent as 1.2's": (
        "drivers/driver.c", "driver->has_1_2 = ", "driver->has_1_2 = false && ", LIKE),
    "a call of 1.1 that the driver accepts stays accepted": (
        "drivers/opencl_1_1.c", "    return send_as_is(call, handle, WAIT_ARGS);\n}\n\ncl_int en",
        "return CL_INVALID_VALUE; } cl_int en", RESULTS),

    # Known drivers.
    "Rusticl's waits are replaced": (
        "drivers/rusticl.c", "version < RELEASE(23, 3, 0)", "false", LIKE),
    "Oclgrind's own flush waits for the gate": (
        "drivers/oclgrind.c", "operations->defers_flush = defers_flush;", "", LIKE),
    "Oclgrind's late callbacks are delivered": (
        "drivers/oclgrind.c", "if (now > CL_COMPLETE)", "if (true)", LIKE),
    "Oclgrind's calls to our exports end": (
        "entry/bracket.c", "comes_back && by_symbol &&", "false &&",
        "binding/test_ways_in.py::test_oclgrind_calls_back_into_exported_names"),
    "Clover is flushed for a query alone": (
        "drivers/clover.c", "operations->plan_flush = plan_flush;", "",
        SCENARIOS + "test_clover_is_flushed_only_for_a_query"),
    "NVIDIA has no timer": (
        "drivers/nvidia.c", "GUESS_NEVER", "GUESS_ALWAYS",
        SCENARIOS + "test_nvidia_is_flushed_only_for_a_demand"),
    "pocl's CPU gets no guess": (
        "drivers/pocl.c", "if (driver->is_cpu)", "if (false)", NO_GUESS),
    "its other devices do": (
        "drivers/pocl.c", "if (driver->is_cpu)", "if (true)",
        EARLY + "test_any_other_device_keeps_the_timer"),
    "Intel's CPU gets no guess": (
        "drivers/intel_cpu.c", "GUESS_NEVER", "GUESS_ALWAYS", NO_GUESS),
    "clvk's clFinish is replaced": (
        "drivers/clvk.c", "driver->operations.finish = finish_by_marker;", "", AFTER_FLUSH),
    "clvk's release is put off": (
        "drivers/clvk.c", "driver->operations.puts_off_release = puts_off_release;",
        "driver->operations.puts_off_release = NULL;", AFTER_FLUSH),
    "XRT gets no flush": (
        "drivers/xrt.c", "return FLUSH_NEEDLESS;", "return FLUSH_HERE;", HABITS),
}

# Without these the library itself hangs or spins, so only a timeout can notice.
HANG = {
    "no lock is held across a flush",
    "an idle thread ends",
    "the timer gives up on a flush that always fails",
    "a full stderr holds nothing up",
    "exit does not wait for the dynamic linker",
    "Oclgrind's calls to our exports end",
    "a late callback with no reaction is no finding",
}
