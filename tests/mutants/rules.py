"""Each rule of docs/design.md: where it stands, what removes it, and the tests that must notice."""
SCENARIOS = "scenarios/test_scenarios.py::"
EXACT = SCENARIOS + "test_exactly_these_flushes"
LIKE = SCENARIOS + "test_on_each_personality"
RACE = "races/test_races.py::test_forced_race"
FUZZ = "fuzz/test_fuzz.py::test_on_the_simulated_driver"
EXTENSION = "ways/test_extensions.py::test_extension"

RULES = {
    # Demands.
    "a wait flushes what its queue depends on": (
        "graph.c", "    graph_want_inputs(queue);\n    queue->watchers++;", "queue->watchers++;",
        EXACT),
    "dependencies are followed through any number of queues": (
        "graph.c", "push(&stack, queue->undemanded->need.queue);",
        "queue->undemanded->need.queue->undemanded = NULL;", EXACT),
    "a wait flushes only what it needs": (
        "wait.c", "if (graph_gated(&need))", "if (true)", EXACT),
    "a flushed queue is left alone": (
        "graph.c", "            queue->flushed = pos;", ";", FUZZ),
    "clWaitForEvents flushes every listed queue first": (
        "wait.c", "several |= last.queue && last.queue != need->queue;", "", EXACT),
    "a query demands its event": (
        "event_calls.c", "graph_want(need->queue, need->pos);", ";", EXACT),
    "a callback demands its event": (
        "event_calls.c", "graph_want(event->need.queue, event->need.pos);", "", EXACT),
    "a wait on a user event demands the context": (
        "wait.c", "graph_want_context(need_context(need));", ";", EXACT),
    "a gated wait demands the context": (
        "wait.c", "graph_want_context(queue->context);", ";", EXACT),
    "a gated query demands the context": (
        "event_calls.c", "graph_want_context(need_context(need));", ";", FUZZ),
    "a blocking free demands the context": (
        "wait.c", "graph_want_context(context);", ";", EXTENSION),
    "a queue is flushed before its first gated command": (
        "enqueue.c", "if (gates)", "if (false)", EXACT),
    "a flush is repeated when a gate opens": (
        "graph.c", "queue->flushed = queue->gate->from - 1;", ";", EXACT),
    "semaphores and command buffers flush at once": (
        "enqueue.c", "|| enqueue->at_once", "", EXTENSION),
    "the timer flushes what is left": (
        "timer.c", "graph_want(queue, queue->timer_pos);", "", EXACT),

    # The model.
    "a failed wait flushes nothing": (
        "wait.c", "graph_flush_end(flush, succeeded);", "graph_flush_end(flush, true);", EXACT),
    "a failed enqueue leaves no edge": (
        "enqueue.c", "graph_retract(queue, state->serial);", "", EXACT),
    "a flush covers the count read before it": (
        "graph.c", "lasts ? flush->pos :", "lasts ? queue->enqueued :", RACE),
    "an edge is demanded at once if its queue is waited on": (
        "graph.c", "if (queue->watchers)", "if (false)", RACE),
    "a reused handle replaces its record": (
        "events.c",
        "        describe(event, (struct need){queue, pos, NULL, {call, site, kernel}});"
        "\n        records_unlock();", "records_unlock();", RACE),
    "a gated command does not overtake the flush before its gate": (
        "graph.c", "|| queue->pins;", ";", RACE),
    "threads that race on a queue earn no credit": (
        "enqueue.c", "queue->tangled = queue->enqueued;", "", RACE),

    # No harm.
    "no lock is held across a flush": (
        "flush.c", "error = real.clFlush(handle);",
        "records_lock(), error = real.clFlush(handle), records_unlock();", LIKE),
    "a demand on a blocked queue is replayed": (
        "graph.c", "    }\n    graph_review(queue);\n}\n\nvoid graph_clear",
        "}} void graph_clear", RACE),
    "clFinish waits on a marker after an inserted flush": (
        "flush.c", "queue->inserted = flush.pos;", "", RACE),
    "retains are counted": (
        "queue_calls.c", "queue->references++;", ";", EXACT),
    "the last release waits for a flush of ours": (
        "queue_calls.c", "handed_over = queue->pins;", "", RACE),
    "errno is kept": (
        "../include/base.h", "errno = *kept;", "(void)kept;", SCENARIOS + "test_errno_is_kept"),
    "threads block all signals": (
        "worker.c", "sigfillset(&all);", "sigemptyset(&all);", "life/test_life_process.py"),
    "an idle thread ends": (
        "worker.c", "while (!worker->stopped && !worker->parked)", "while (!worker->stopped)",
        "life/test_life_process.py"),
    "fork waits out the timer": (
        "life.c", "worker_await(&timer_worker);", "", "life/test_life_process.py"),
    "exit stops the timer": (
        "life.c", "worker_stop(&timer_worker);", "", "life/test_life_exits.py"),
    "without memory, every enqueue is flushed": (
        "enqueue.c", "flush_untracked(enqueue->handle);", ";", "life/test_life_faults.py"),
    "a failed flush is tried again": (
        "flush.c", "graph_flush_end(&flush, error == CL_SUCCESS);", "graph_flush_end(&flush, 1);",
        "life/test_life_faults.py"),

    # Drivers.
    "1.1's calls are sent as 1.2's": (
        "ordering.c", "driver && driver->has_1_2", "false", LIKE),
    "Rusticl's waits are replaced": (
        "driver.c", "24, UNSAFE_WAITS}", "24, 0}", LIKE),
    "Rusticl's work is waited out at exit": (
        "driver.c", "0, RACES_EXIT}", "0, 0}", "life/test_life_exits.py"),
    "Oclgrind is flushed with care": (
        "driver.c", "RUNS_IN_FLUSH | CALLS_EXPORTS", "CALLS_EXPORTS", LIKE),
    "Oclgrind is flushed on the thread that enqueues": (
        "flush.c", "return queue->held_back || pthread_equal(driver->thread, pthread_self());",
        "return queue->held_back;", LIKE),
    "Oclgrind's late callbacks are delivered": (
        "event_calls.c", "if (now <= CL_COMPLETE)", "if (false)", LIKE),
    "Oclgrind's calls to our exports end": (
        "driver.c", "RUNS_IN_FLUSH | CALLS_EXPORTS", "RUNS_IN_FLUSH", "ways/test_ways_in.py"),
    "Clover is flushed for a query alone": (
        "driver.c", "0, FLUSH_ONLY_SHOWS}", "0, 0}",
        SCENARIOS + "test_clover_is_flushed_only_for_a_query"),
    "NVIDIA has no timer": (
        "driver.c", "0, FLUSH_SLOWS}", "0, 0}",
        SCENARIOS + "test_nvidia_is_flushed_only_for_a_demand"),
}
