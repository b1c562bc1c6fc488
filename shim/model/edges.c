#include "model/edges.h"

#include "log/options.h"
#include "model/demand.h"
#include "model/event.h"
#include "model/gate.h"
#include "os/memory.h"

/* Edges that no flush needs any more are kept up to this number, for hang reports. */
#define PAST_EDGES 16
#define COMPACT_AT 256

static struct edge *spare;

static void remove_edge(struct queue *queue, struct edge *edge)
{
    struct edges *edges = &queue->edges;
    if (edges->undemanded == edge)
        edges->undemanded = edge->next;
    DL_DELETE(edges->list, edge);
    edges->count--;
    user_event_drop(edge->need.user);
    LL_PREPEND(spare, edge);
}

/* Whether nothing more will ever have to be flushed for it. */
static bool is_settled(const struct need *need)
{
    return !need_is_gated(need) && (need->user || need->pos <= need->queue->demand.demanded);
}

static void trim(struct queue *queue)
{
    struct edges *edges = &queue->edges;
    for (struct edge *edge; (edge = edges->list); remove_edge(queue, edge)) {
        if (edge == queue->gate.edge || (edge == edges->undemanded && options.inserts))
            break;
        if (edge->from <= PEEK(queue->demand.finished)) {
            if (need_in_sequence(&edge->need))
                demand_finished(&edge->need);
        } else if (edges->count <= PAST_EDGES || !is_settled(&edge->need)) {
            break;
        }
    }
}

bool edges_finished(const struct need *need)
{
    ASSERT_LOCKED();
    bool news = demand_finished(need);
    if (need->queue->gate.failure.user)
        gate_outlive_failure(need);
    if (need->queue->edges.list)
        trim(need->queue);
    return news;
}

static void forget_kept_edges(struct queue *queue)
{
    for (const struct edge *edge = queue->edges.list; edge; edge = edge->next)
        if (edge->need.queue)
            edge->need.queue->edges.kept = NULL;
}

/* Commands may pass a closed gate for as long as it stays closed, and the edges to them look gated
 * too. There the oldest edge to each producer stands for the newer ones, which errs towards a gate.
 */
static void compact_gated(struct queue *queue)
{
    struct edge *edge, *next;
    DL_FOREACH_SAFE (queue->edges.list, edge, next) {
        struct queue *producer = edge->need.queue;
        if (!producer || edge == queue->gate.edge || !need_is_gated(&edge->need) ||
            !gate_may_be_overtaken(producer))
            continue;
        struct edge *oldest = producer->edges.kept;
        if (!oldest) {
            producer->edges.kept = edge;
            continue;
        }
        if (oldest->need.pos < edge->need.pos)
            oldest->need = edge->need;
        oldest->absorbed = true;
        remove_edge(queue, edge);
        queue->edges.undemanded = queue->edges.list;
    }
    forget_kept_edges(queue);
}

/* A queue that nobody waits on would gather edges for ever. But a demand follows them all, so the
 * newest edge to each producer can stand for the older ones. */
static void compact(struct queue *queue)
{
    struct edge *edge = edges_before(queue, NULL), *earlier;
    for (unsigned age = 0; edge; edge = earlier, age++) {
        earlier = edges_before(queue, edge);
        struct queue *producer = edge->need.queue;
        struct edge *latest = producer ? producer->edges.kept : NULL;
        if (age < PAST_EDGES || need_is_gated(&edge->need))
            continue;
        if (producer && !latest) {
            producer->edges.kept = edge;
            continue;
        }
        if (latest && latest->need.pos < edge->need.pos)
            latest->need = edge->need;
        if (latest)
            latest->absorbed = true;
        remove_edge(queue, edge);
    }
    forget_kept_edges(queue);
    compact_gated(queue);
    queue->edges.compact_at = 2 * queue->edges.count;
}

static bool covers(const struct need *have, const struct need *need)
{
    return have->user == need->user && have->queue == need->queue && have->pos >= need->pos;
}

static struct edge *append(struct queue *queue, const struct need *need)
{
    struct edge *edge = spare;
    if (edge)
        spare = edge->next;
    else if (!(edge = allocate(sizeof *edge)))
        return NULL;
    edge->need = *need;
    edge->absorbed = false;
    user_event_hold(need->user);
    DL_APPEND(queue->edges.list, edge);
    queue->edges.count++;
    if (!queue->edges.undemanded)
        queue->edges.undemanded = edge;
    return edge;
}

struct addition edges_add(struct queue *queue, cl_uint count, const cl_event *events,
                          const struct command *waiter)
{
    ASSERT_LOCKED();
    static uint64_t serial;
    struct addition added = {++serial, false};
    trim(queue);
    if (queue->edges.count > COMPACT_AT && queue->edges.count > queue->edges.compact_at)
        compact(queue);

    /* Another thread's command may yet take this position. That only gates it needlessly. */
    position from = queue->count.enqueued + 1;
    const struct edge *previous = edges_before(queue, NULL);
    for (cl_uint i = 0; i < count && events[i]; i++) {
        const struct event *event = event_lookup(events[i]);
        if (!event)
            continue;
        const struct need *need = &event->need;
        if (user_events_failed)
            gate_inherit_failure(queue, need, from, waiter);
        if (need->queue == queue || (is_settled(need) && need_has_ended(need)))
            continue;
        struct edge *edge = append(queue, need);
        if (!edge)
            continue;
        edge->from = from;
        edge->waiter = *waiter;
        edge->serial = added.serial;
        if (need_is_gated(need)) {
            gate_close(queue, edge);
            /* The flush for the previous edge may still be on its way, on another thread. */
            added.gates |= !previous || !covers(&previous->need, need) || !queue->gate.sent ||
                           queue->demand.inserting;
        }
    }
    if (queue->demand.submissions)
        demand_inputs(queue);
    return added;
}

void edges_retract(struct queue *queue, uint64_t serial)
{
    ASSERT_LOCKED();
    /* Serials rise along the list. Going backwards leaves the gate for last. */
    for (struct edge *edge = edges_before(queue, NULL), *earlier; edge && edge->serial >= serial;
         edge = earlier) {
        earlier = edges_before(queue, edge);
        if (edge->serial != serial || edge->absorbed)
            continue;
        if (edge == queue->gate.edge)
            gate_pass(queue);
        remove_edge(queue, edge);
    }
}

/* A retired queue counts as flushed, but the release that does so may have yet to reach the driver.
 */
static bool is_unflushed(const struct need *need)
{
    const struct demand *demand = &need->queue->demand;
    return need->pos > demand->flushed || (!PEEK(need->queue->handle) && demand->submissions);
}

struct queue *edges_unflushed_input(const struct queue *queue)
{
    ASSERT_LOCKED();
    for (const struct edge *edge = NULL;
         (edge = edges_before(queue, edge)) && edge->from > queue->demand.flushed;)
        if (edge->need.queue && is_unflushed(&edge->need))
            return edge->need.queue;
    return NULL;
}

void edges_clear(struct queue *queue)
{
    ASSERT_LOCKED();
    while (queue->edges.list)
        remove_edge(queue, queue->edges.list);
}
