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
        "model/demand.c", "if (pos > demand->flushed)", "if (!submission->blocks && pos > demand->"
        "flushed && queue->flushing.inserted == submission->pos)", FUZZ),
    "clWaitForEvents flushes every listed queue first": (
        "calls/wait.c", "several |= last && last->queue != need->queue;", "", EXACT),
    "a query demands its event": (
        "calls/event.c", "demand_queue(need->queue, need->pos);", ";", EXACT),
    "a callback demands its event": (
        "calls/callback.c", "demand_queue(need.queue, need.pos);", ";", EXACT),
    "a wait on a user event demands the context": (
        "calls/wait.c", "demand_context(need_context(need));", ";", EXACT),
    "a gated wait demands the context": (
        "calls/wait.c", "demand_context(queue->context);", ";", EXACT),
    "a gated query demands the context": (
        "calls/event.c", "demand_context(need_context(need));", ";", FUZZ),
    "a blocking free demands the context": (
        "calls/wait.c", "demand_context(context);", ";", EXTENSION),
    "a queue is flushed before its first gated command": (
        "calls/enqueue.c", "if (added.gates)", "if (false)", FUZZ),
    "a flush is repeated when a gate opens": (
        "model/demand.c", "queue->demand.flushed = pos;", ";", EXACT),
    "a semaphore signal is flushed at once": (
        "calls/enqueue.c", "enqueue->kind == KIND_SIGNAL || enqueue->kind == KIND_COMMAND_BUFFER",
        "false", EXTENSION),
    "the timer flushes what is left": (
        "flush/timer.c", "demand_queue(queue, timing->seen);", "demand_rest(queue); return 0;",
        EXACT),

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
        "calls/enqueue.c", "struct event *event = event_claim(handle);",
        "if (event_lookup(handle)) return true; struct event *event = event_claim(handle);", RACE),
    "threads that race on a queue earn no credit": (
        "model/count.c", "while (until < pos &&", "while (false &&", RACE),
    "an event that has left the table is recalled": (
        "model/event.c", "POKE(events_missing, true);", ";", CURES),
    "a change of a queue's order is followed": (
        "calls/queue.c", "queue_set_order(queue, enable);", ";", CURES),

    # No harm.
    "no lock is held across a flush": (
        "drivers/oclgrind.c", "error = real.clFlush(handle);",
        "lock(), error = real.clFlush(handle), unlock();", LIKE),
    "a demand on a blocked queue is replayed": (
        "model/demand.c", "        demand_review(queue);\n    else", ";\nelse", RACE),
    "clFinish waits on a marker after an inserted flush": (
        "drivers/cautious.c", "!inserted ||", "true ||", RACE),
    "retains are counted": (
        "model/queue.c", "queue->references++;", ";", EXACT),
    "the last release waits for a flush of ours": (
        "flush/flush.c", "if (!queue->flushing.flushes_in_progress)\n        return pass_on",
        "return pass_on", RACE),
    "errno is kept": (
        "../include/base/base.h", "errno = *kept;", "(void)kept;",
        SCENARIOS + "test_errno_is_kept"),
    "threads block all signals": (
        "base/worker.c", "sigfillset(&all);", "sigemptyset(&all);", PROCESS),
    "an idle thread ends": (
        "base/worker.c", "while (worker->woken || !worker->idle);", "while (true);", PROCESS),
    "fork waits out our flushes": (
        "entry/life.c", "timer_before_fork();", ";", PROCESS),
    "our threads sleep through a fork": (
        "flush/timer.c", "workers_pause_for_fork();", ";",
        "process/test_host.py::test_every_child_is_cured_while_the_librarys_threads_tick"),
    "exit holds the timer back": (
        "entry/life.c", "timer_before_exit();", ";", EXITS),
    "without memory, every enqueue is flushed": (
        "calls/enqueue.c", "flush_blindly(enqueue->handle);", ";", FAULTS),
    "a failed flush is tried again": (
        "flush/flush.c", "submission_end(&submission, error == CL_SUCCESS);",
        "submission_end(&submission, true);", FAULTS),

    # Unknown drivers.
    "no flush meets a closed gate": (
        "drivers/cautious.c", "if (queue->gate.sent)", "if (false)", HABITS),
    "a flush that might block is a courier's": (
        "drivers/cautious.c", "may_block ? FLUSH_ELSEWHERE", "may_block ? FLUSH_HERE", HABITS),
    "a late flush cures what no other may": (
        "drivers/cautious.c", "could_help ? FLUSH_LATE", "could_help ? FLUSH_NOT_YET", CURES),
    "1.1's calls are sent as 1.2's": (
        "drivers/driver.c", "driver->has_1_2 = ", "driver->has_1_2 = false && ", LIKE),
    "a call of 1.1 that the driver accepts stays accepted": (
        "drivers/opencl_1_1.c", "    return send_as_is(call, handle, WAIT_ARGS);\n}\n\ncl_int en",
        "return CL_INVALID_VALUE; } cl_int en", RESULTS),

    # Known drivers.
    "Rusticl's waits are replaced": (
        "drivers/rusticl.c", "version < VERSION(23, 3, 0)", "false", LIKE),
    "Rusticl's work is waited out at exit": (
        "drivers/rusticl.c", "operations->at_exit = at_exit;", "", EXITS),
    "Rusticl gets no marker behind a failure": (
        "drivers/rusticl.c", " && !user_events_failed", "", RESULTS),
    "Oclgrind's own flush waits for the gate": (
        "drivers/oclgrind.c", "operations->defers_flush = defers_flush;", "", LIKE),
    "Oclgrind's late callbacks are delivered": (
        "drivers/oclgrind.c", "if (now > CL_COMPLETE)", "if (true)", LIKE),
    "Oclgrind's calls to our exports end": (
        "drivers/oclgrind.c", "    call_directly(driver);", "",
        "binding/test_ways_in.py::test_oclgrind_calls_back_into_exported_names"),
    "Clover is flushed for a query alone": (
        "drivers/clover.c", "operations->plan_flush = plan_flush;", "",
        SCENARIOS + "test_clover_is_flushed_only_for_a_query"),
    "NVIDIA has no timer": (
        "drivers/nvidia.c", "has_timer = false;", "has_timer = true;",
        SCENARIOS + "test_nvidia_is_flushed_only_for_a_demand"),
    "XRT gets no flush": (
        "drivers/xrt.c", "return FLUSH_NEEDLESS;", "return FLUSH_HERE;", HABITS),
}

# Without these the library itself hangs or spins, so only a timeout can notice.
HANG = {
    "no lock is held across a flush",
    "an idle thread ends",
    "Oclgrind's calls to our exports end",
}
