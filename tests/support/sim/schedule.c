/* A command is submitted, then runs, then shows as complete. Nothing here recurses, so a chain of
 * any length fits on a small stack. */
#include "core.h"

static cl_event ready_first, ready_last;

static cl_context context_of(cl_event event)
{
    return (cl_context)event->object.parent;
}

static void remove_obstacle(cl_event command)
{
    if (--command->obstacles || command->work.never_ends)
        return;
    *(ready_first ? &ready_last->next_ready : &ready_first) = command;
    ready_last = command;
}

static void submit(cl_event command)
{
    if (!command->submitted) {
        command->submitted = true;
        remove_obstacle(command);
        note_change();
    }
}

static void show(cl_event event)
{
    cl_command_queue queue = event->queue;
    event->shown = true;
    if (queue) {
        if (queue->unflushed == event)
            queue->unflushed = event->next;
        DL_DELETE(queue->commands, event); /* NOLINT(clang-analyzer-core.NullDereference) */
        if (!settings.waits_always_flush)  /* or a later wait for the event needs the queue */
            drop(queue);
    }
    callbacks_fire(event);
    note_change();
    drop(event);
}

static void show_batch_if_whole(cl_event member)
{
    unsigned long batch = member->batch;
    for (cl_event later = member->next; later && later->batch == batch; later = later->next)
        if (!later->ran)
            return;
    cl_event first = member;
    for (; first != member->queue->commands && first->prev->batch == batch; first = first->prev)
        if (!first->prev->ran)
            return;
    for (cl_event next; first && first->batch == batch; first = next) {
        next = first->next;
        show(first);
    }
}

static void end(cl_event event)
{
    event->ran = true;
    for (struct edge *edge = event->dependents; edge; edge = edge->next) {
        edge->from = NULL;
        if (edge->passes_failure && event->outcome < 0)
            edge->to->outcome = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        remove_obstacle(edge->to);
    }
    hold(event);
    if (event->queue && settings.batches)
        show_batch_if_whole(event);
    else if (!event->queue || !settings.needs_fence)
        show(event);
    if (event->awaited && !event->shown)
        show(event);
    note_change();
    drop(event);
}

static void run(cl_event command)
{
    struct work *work = &command->work;
    if (work->fails && command->outcome == CL_COMPLETE)
        command->outcome = CL_OUT_OF_RESOURCES;
    if (command->outcome < 0)
        command->queue->failure = command->outcome;
    else if (settings.failure_sticks)
        command->outcome = command->queue->failure;
    if (work->run && command->outcome == CL_COMPLETE)
        work->run(work);
    if (command->profiled)
        command->ran_at = now_ns();
    free(work->storage);
    drop(work->uses[0]);
    drop(work->uses[1]);
    if (work->opens) {
        end(work->opens);
        drop(work->opens);
    }
    if (command->queue->barrier == command)
        command->queue->barrier = NULL;
    context_of(command)->unfinished--;
    end(command);
}

bool work_is_ready(void)
{
    return ready_first;
}

void run_ready_work(void)
{
    for (cl_event command; (command = ready_first);) {
        ready_first = command->next_ready;
        run(command);
    }
}

static void start_ready_work(void)
{
    if (!settings.lag_ms)
        run_ready_work();
    else if (ready_first)
        driver_thread_wake();
}

/* Submits a command and all that it needs, in whatever queue. */
static void pull(cl_event command)
{
    cl_event stack = command->submitted ? NULL : command;
    submit(command);
    while ((command = stack)) {
        stack = command->next_in_walk;
        const struct edge *edges = command->object.storage;
        for (unsigned i = 0; i < command->edge_count; i++) {
            cl_event input = edges[i].from;
            if (input && !input->submitted) {
                submit(input);
                LL_PREPEND2(stack, input, next_in_walk);
            }
        }
    }
}

void flush(cl_command_queue queue)
{
    static unsigned long batches;
    batches++;
    for (cl_event command = queue->unflushed; command; command = command->next) {
        command->batch = batches;
        (settings.runs_in_flush || settings.flushes_dependencies ? pull : submit)(command);
    }
    queue->unflushed = NULL;
    hold(queue);
    start_ready_work();
    while (settings.needs_fence && queue->commands && queue->commands->ran)
        show(queue->commands);
    drop(queue);
}

static bool is_gated(cl_command_queue queue)
{
    static unsigned long walks;
    walks++;
    cl_event command, stack = NULL;
    DL_FOREACH (queue->commands, command) {
        command->walk = walks;
        LL_PREPEND2(stack, command, next_in_walk);
    }
    while ((command = stack) && !command->is_gate) {
        stack = command->next_in_walk;
        const struct edge *edges = command->object.storage;
        for (unsigned i = 0; i < command->edge_count; i++) {
            cl_event input = edges[i].from;
            if (input && input->walk != walks) {
                input->walk = walks;
                LL_PREPEND2(stack, input, next_in_walk);
            }
        }
    }
    return command;
}

void await_gates(cl_command_queue queue)
{
    while (is_gated(queue))
        await_change();
}

void want_shown(cl_event event)
{
    event->awaited = true;
    if (event->ran && !event->shown)
        show(event);
}

void await_callbacks(cl_event event)
{
    while (settings.holds_lock && event->shown && event->callbacks_owed)
        await_change();
}

void wait_for(cl_event event)
{
    if (settings.runs_in_flush)
        pull(event);
    want_shown(event);
    for (;;) {
        run_ready_work();
        callbacks_run_inline();
        if (event->shown)
            break;
        await_change();
    }
    await_callbacks(event);
}

void await_queue_lock(cl_command_queue queue)
{
    while (queue->locks)
        await_change();
}

static void wait_in_queue(cl_command_queue queue, cl_event command)
{
    hold(queue);
    queue->locks += settings.holds_lock;
    if (!settings.runs_in_flush)
        flush(queue);
    wait_for(command);
    queue->locks -= settings.holds_lock;
    note_change();
    if (settings.needs_fence)
        flush(queue);
    drop(queue);
}

static void add_edge(cl_event from, cl_event to, bool passes_failure)
{
    if (from && from->ran && passes_failure && from->outcome < 0)
        to->outcome = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (!from || from->ran)
        return;
    struct edge *edge = (struct edge *)to->object.storage + to->edge_count++;
    *edge = (struct edge){from, to, passes_failure, from->dependents};
    from->dependents = edge;
    to->obstacles++;
}

static cl_event command_new(cl_command_queue queue, struct waits waits,
                            const struct request *request)
{
    bool in_order = !(queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    bool barrier = request->type == CL_COMMAND_BARRIER;
    bool follows_all = !in_order && !waits.count && (barrier || request->type == CL_COMMAND_MARKER);
    cl_event command = hold(object_new(EVENT, sizeof *command, queue->object.parent));
    command->queue = hold(queue);
    if (settings.needs_fence || settings.callbacks_hold_lock || settings.events_outlive_queue)
        command->object.kept = hold(queue);
    command->type = request->type;
    command->work = request->work;
    command->obstacles = 1;
    command->profiled = queue->properties & CL_QUEUE_PROFILING_ENABLE;
    if (command->profiled)
        command->queued_at = now_ns();
    hold(command->work.uses[0]);
    hold(command->work.uses[1]);

    cl_event earlier, all = follows_all ? queue->commands : NULL;
    size_t others = 0;
    DL_COUNT(all, earlier, others);
    command->object.storage = allocate((waits.count + others + 2) * sizeof(struct edge));
    for (cl_uint i = 0; i < waits.count; i++)
        add_edge(waits.list[i], command, true);
    DL_FOREACH (all, earlier)
        add_edge(earlier, command, false);
    add_edge(queue->barrier, command, false);
    add_edge(request->after, command, false);

    if (in_order || barrier)
        queue->barrier = command;
    DL_APPEND(queue->commands, command);
    if (!queue->unflushed)
        queue->unflushed = command;
    context_of(command)->unfinished++;
    note_change();
    return command;
}

void finish(cl_command_queue queue)
{
    if (!queue->commands || (settings.finish_forgets && !queue->unflushed))
        return;
    cl_event marker =
        command_new(queue, (struct waits){0}, &(struct request){.type = CL_COMMAND_MARKER});
    hold(marker);
    release(marker, EVENT, 0);
    wait_in_queue(queue, marker);
    drop(marker);
}

cl_int check_enqueue(cl_command_queue queue, struct waits waits)
{
    if (!valid(queue, QUEUE) || queue->properties & CL_QUEUE_ON_DEVICE)
        return CL_INVALID_COMMAND_QUEUE;
    if (!waits.count != !waits.list)
        return CL_INVALID_EVENT_WAIT_LIST;
    for (cl_uint i = 0; i < waits.count; i++) {
        if (!valid(waits.list[i], EVENT))
            return CL_INVALID_EVENT_WAIT_LIST;
        if (waits.list[i]->object.parent != queue->object.parent)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

cl_int enqueue(cl_command_queue queue, struct waits waits, struct request request)
{
    cl_int error = check_enqueue(queue, waits);
    if (error || request.refusal) {
        free(request.work.storage);
        return error ? error : request.refusal;
    }
    /* Rusticl reports only a failure that it can see at the start. */
    for (cl_uint i = 0; settings.holds_lock && request.blocking && i < waits.count; i++) {
        if (waits.list[i]->outcome < 0) {
            free(request.work.storage);
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        }
    }
    await_queue_lock(queue);
    static unsigned long serials;
    cl_event command = queue->last = command_new(queue, waits, &request);
    command->serial = queue->last_serial = ++serials;
    if (settings.eager) {
        submit(command);
        start_ready_work();
    }
    if (request.blocking && !(settings.blocks_without_fence && command->ran)) {
        wait_in_queue(queue, command);
        if (command->outcome < 0 && !settings.holds_lock)
            error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
    if (waits.event && !error)
        *waits.event = command;
    else
        release(command, EVENT, 0);
    return error;
}

cl_event user_event_new(cl_context context)
{
    cl_event event = hold(object_new(EVENT, sizeof *event, context));
    event->type = CL_COMMAND_USER;
    event->submitted = true;
    return event;
}

void user_event_set(cl_event event, cl_int status)
{
    event->outcome = status;
    end(event);
    start_ready_work();
}
