/* Words the present state, for DUMP_SIGNAL. */
#include <inttypes.h>
#include <stdlib.h>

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
};

struct snapshot {
    struct job job;
    unsigned counts[PARTS];
    struct row rows[PARTS][MAX_ROWS];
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
    const void *caller = PEEK(thread->caller);
    struct row row = {.id = (unsigned)thread->id,
                      .call = PEEK(thread->call),
                      .in_callback = thread_in_callback(thread)};
    if (row.call) {
        row.queue = queue ? queue->id : 0;
        row.site = thread->wait.waiting ? thread->wait.site : caller;
        row.anchor = row.site == caller ? thread_anchor(thread) : (struct anchor){0};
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
    message_text(message, " ms, at ");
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

static void print(struct job *job)
{
    static const struct {
        const char *key, *words;
        void (*put)(struct message *message, const struct row *row);
    } parts[] = {{"threads", "threads", put_thread},
                 {"queues", "queues", put_queue},
                 {"user_events", "unset user events", put_user_event},
                 {"callbacks", "callbacks", put_callback}};
    struct snapshot *snapshot = (struct snapshot *)job;
    struct message message;
    if (message_begin(&message, "state")) {
        struct symbols *symbols = symbols_open();
        for (enum part part = 0; part < PARTS; part++)
            message_text(&message, "%s%s: %u", part ? ", " : "", parts[part].words,
                         snapshot->counts[part]);
        for (enum part part = 0; part < PARTS; part++) {
            message_open(&message, parts[part].key, '[');
            for (unsigned i = 0; i < snapshot->counts[part] && i < MAX_ROWS; i++) {
                const struct row *row = &snapshot->rows[part][i];
                message_open(&message, NULL, '{');
                message_line(&message, "  ");
                parts[part].put(&message, row);
                if (part != QUEUES && (part != THREADS || row->call))
                    hang_put_site(&message, symbols, "site",
                                  hang_site(symbols, row->site, &row->anchor));
                message_close(&message, '}');
            }
            message_close(&message, ']');
            if (snapshot->counts[part] > MAX_ROWS)
                message_line(&message, "  ... and %u more", snapshot->counts[part] - MAX_ROWS);
        }
        symbols_close(symbols);
        message_send(&message);
    }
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
                         .ms = age(&callback_notes(callback)->stopwatch)});
    }
    snapshot->job.run = print;
    lock_defer(&snapshot->job);
}
