/* Words the present state, for DUMP_SIGNAL. */
#include <inttypes.h>
#include <stdlib.h>

#include "flush/counts.h"
#include "hangs/alarm.h"
#include "hangs/report.h"
#include "hangs/search.h"
#include "hangs/watch.h"
#include "model/gate.h"
#include "os/lock.h"

#define MAX_ROWS 100 /* of each part */

enum part { THREADS, QUEUES, USER_EVENTS, CALLBACKS, PARTS };

struct row {
    unsigned id, queue, user_event;
    const struct api_row *call;
    call_site site;
    struct anchor anchor;
    uint64_t ms, outstanding, unflushed, launches;
    bool in_callback, out_of_order, released;
    struct running_callback callback;
};

struct snapshot {
    struct job job;
    unsigned counts[PARTS];
    struct row rows[PARTS][MAX_ROWS];
    uint64_t failure_count;
    struct diagnosis *failures[FAILURES_KEPT];
};

static void add(struct snapshot *snapshot, enum part part, struct row row)
{
    if (snapshot->counts[part] < MAX_ROWS)
        snapshot->rows[part][snapshot->counts[part]] = row;
    snapshot->counts[part]++;
}

static uint64_t age(const struct stopwatch *stopwatch)
{
    return stopwatch->running ? watch_now() - stopwatch->since_ms : 0;
}

static void add_thread(struct snapshot *snapshot, const struct thread *thread)
{
    const struct queue *queue = queue_lookup((cl_command_queue)PEEK(thread->object));
    struct row row = {.id = (unsigned)thread->id,
                      .call = PEEK(thread->call),
                      .in_callback = thread_in_callback(thread)};
    if (row.call) {
        struct need whole;
        struct stall stall = stall_of_thread(thread, row.call, &whole);
        const struct user_event *user = stall.kind == STALL_WAIT ? stall_user_event(&stall) : NULL;
        row.queue = queue ? queue->id : 0;
        row.user_event = user ? user->id : 0;
        row.site = stall.call.site;
        row.anchor = stall.anchor;
        row.ms = age(&thread_notes(thread)->stopwatch);
    }
    add(snapshot, THREADS, row);
}

static void add_queue(struct snapshot *snapshot, struct queue *queue)
{
    struct need whole = queue_whole(queue);
    const struct demand *demand = &queue->demand;
    position flushed =
        demand->blocked_until > demand->flushed ? demand->blocked_until : demand->flushed;
    const struct user_event *user = NULL;
    if (queue->gate.edge)
        user = chain_follow_gates(NULL, &queue->gate.edge->need);
    add(snapshot, QUEUES,
        (struct row){.id = queue->id,
                     .user_event = user ? user->id : 0,
                     .outstanding = whole.pos - demand->finished,
                     .unflushed = whole.pos > flushed ? whole.pos - flushed : 0,
                     .launches = whole.launches - demand->finished_launches,
                     .out_of_order = queue->out_of_order});
}

static void put_number(struct message *message, const char *before, const char *key, uint64_t value)
{
    message_text(message, "%s%" PRIu64, before, value);
    message_number(message, key, value);
}

static void put_thread(struct message *message, const struct row *row)
{
    put_number(message, "thread ", "thread", row->id);
    message_boolean(message, "in_callback", row->in_callback);
    message_text(message, "%s is in %s", row->in_callback ? ", in a callback," : "",
                 row->call ? row->call->name : "no OpenCL call");
    if (!row->call)
        return;
    message_string(message, "call", row->call->name);
    if (row->queue)
        put_number(message, " on queue ", "queue", row->queue);
    put_number(message, " for ", "waited_ms", row->ms);
    message_text(message, " ms, ");
    if (row->user_event)
        put_number(message, "behind user event ", "user_event", row->user_event);
    message_text(message, "%sat ", row->user_event ? ", " : "");
}

static void put_queue(struct message *message, const struct row *row)
{
    put_number(message, "queue ", "queue", row->id);
    message_boolean(message, "out_of_order", row->out_of_order);
    message_text(message, "%s", row->out_of_order ? ", out-of-order" : "");
    put_number(message, ": not seen to end: ", "outstanding", row->outstanding);
    put_number(message, " (kernels: ", "launches", row->launches);
    put_number(message, ", unflushed: ", "unflushed", row->unflushed);
    message_text(message, ")");
    if (row->user_event)
        put_number(message, "; it waits for user event ", "user_event", row->user_event);
}

static void put_user_event(struct message *message, const struct row *row)
{
    put_number(message, "user event ", "user_event", row->id);
    message_boolean(message, "released", row->released);
    message_text(message, " is unset%s, created at ", row->released ? " and released" : "");
}

static void put_callback(struct message *message, const struct row *row)
{
    message_text(message, "a callback");
    if (row->queue)
        put_number(message, " on queue ", "queue", row->queue);
    if (row->user_event)
        put_number(message, " on user event ", "user_event", row->user_event);
    message_boolean(message, "running", row->id);
    if (row->id)
        put_number(message, " has been running on thread ", "thread", row->id);
    put_number(message, row->id ? " for " : " has been pending for ", "waited_ms", row->ms);
    message_text(message, " ms, set at ");
}

static void put_flush_counts(struct message *message)
{
    message_line(message, "  ");
    put_number(message, "inserted flushes: ", "inserted_flushes", flush_total());
    message_open(message, "flushes_by_reason", '{');
    for (enum flush_reason reason = 0; reason < FLUSH_REASONS; reason++) {
        message_text(message, "%s%s", reason ? ", " : " (", flush_reason_names[reason]);
        put_number(message, ": ", flush_reason_names[reason], flush_counts[reason]);
    }
    message_close(message, '}');
    message_text(message, ")");
}

static void put_failures(struct writer *writer, const struct snapshot *snapshot)
{
    struct message *message = &writer->message;
    message_number(message, "failed_wait_count", snapshot->failure_count);
    message_open(message, "failed_waits", '[');
    for (unsigned i = 0; i < FAILURES_KEPT; i++) {
        if (i == FAILURES_KEPT - 1 && snapshot->failure_count > FAILURES_KEPT)
            message_line(message, "  ... %" PRIu64 " more waits failed, and then:",
                         snapshot->failure_count - FAILURES_KEPT);
        if (!snapshot->failures[i])
            continue;
        message_open(message, NULL, '{');
        message_line(message, "  earlier, ");
        hang_put_failure(writer, snapshot->failures[i]);
        message_close(message, '}');
    }
    message_close(message, ']');
}

static void put_snapshot(struct writer *writer, const struct snapshot *snapshot)
{
    static const struct {
        const char *key, *words;
        void (*put)(struct message *message, const struct row *row);
    } parts[] = {{"threads", "threads", put_thread},
                 {"queues", "queues", put_queue},
                 {"user_events", "unset user events", put_user_event},
                 {"callbacks", "callbacks", put_callback}};
    struct message *message = &writer->message;
    for (enum part part = 0; part < PARTS; part++)
        message_text(message, "%s%s: %u", part ? ", " : "", parts[part].words,
                     snapshot->counts[part]);
    for (enum part part = 0; part < PARTS; part++) {
        message_open(message, parts[part].key, '[');
        for (unsigned i = 0; i < snapshot->counts[part] && i < MAX_ROWS; i++) {
            const struct row *row = &snapshot->rows[part][i];
            message_open(message, NULL, '{');
            message_line(message, "  ");
            parts[part].put(message, row);
            if (part != QUEUES && (part != THREADS || row->call))
                writer_put_site(writer, "site", writer_unwind(writer, row->site, &row->anchor));
            if (row->callback.function)
                writer_put_callback(writer, &row->callback, "    ");
            message_close(message, '}');
        }
        message_close(message, ']');
        if (snapshot->counts[part] > MAX_ROWS)
            message_line(message, "  ... and %u more", snapshot->counts[part] - MAX_ROWS);
    }
    put_failures(writer, snapshot);
    put_flush_counts(message);
    writer_put_remedy(writer);
}

static void print(struct job *job)
{
    struct snapshot *snapshot = (struct snapshot *)job;
    struct writer writer = {.symbols = symbols_open()};
    if (message_begin(&writer.message, "state")) {
        put_snapshot(&writer, snapshot);
        hang_send(&writer.message);
    }
    symbols_close(writer.symbols);
    for (unsigned i = 0; i < FAILURES_KEPT; i++)
        free(snapshot->failures[i]);
    free(snapshot);
}

void state_dump(void)
{
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return;
    for (const struct thread *thread = threads; thread; thread = thread->next)
        if (!thread->is_ours && (thread->calls || thread->callback))
            add_thread(snapshot, thread);
    for (struct queue *queue = NULL; (queue = queue_next(queue));)
        add_queue(snapshot, queue);
    for (const struct event *event = NULL; (event = event_next(event));) {
        const struct user_event *user = event->need.user;
        if (user && !user->set)
            add(snapshot, USER_EVENTS,
                (struct row){
                    .id = user->id, .site = user->created_at, .released = !user->references});
    }
    for (const struct callback *callback = callbacks; callback; callback = callback->next) {
        const struct need *need = &callback->need;
        add(snapshot, CALLBACKS,
            (struct row){.id = callback->runner ? (unsigned)callback->runner->id : 0,
                         .queue = need->queue ? need->queue->id : 0,
                         .user_event = need->user ? need->user->id : 0,
                         .site = callback->site,
                         .callback = callback->runner ? running_callback_of(callback)
                                                      : (struct running_callback){0},
                         .ms = age(&callback_notes(callback)->stopwatch)});
    }
    snapshot->failure_count = failure_count;
    for (unsigned i = 0; i < FAILURES_KEPT && i < failure_count; i++)
        snapshot->failures[i] = failures[i] ? diagnosis_copy(failures[i]) : NULL;
    snapshot->job.run = print;
    lock_defer(&snapshot->job);
}
