/* Every flush that the library inserts is made here. */
#include "flush.h"

#include <stdlib.h>

#include "base/log.h"
#include "timer.h"

#define AWAIT_MS 1000 /* a flush takes longer only if it runs a callback that waits for us */
#define EXIT_MS 10000
#define RETRIES_AT_ONCE 3
#define RETRIES_BY_TIMER 100

/* Where clFlush would spin on a gate, the commands before the gate are run by waiting for a marker
 * that was put there. */
struct checkpoint {
    position pos;
    cl_event marker;
    struct checkpoint *prev, *next;
};

_Atomic uint64_t flush_count;
static pthread_cond_t unpinned;

void flush_start(void)
{
    lock_condition_init(&unpinned);
}

static bool runs_in_flush(const struct queue *queue)
{
    return queue->driver->traits & RUNS_IN_FLUSH;
}

/* A blocked thread may hold the driver's lock on the queue, and on an in-order queue nothing can
 * pass the commands that it waits for anyway. Only a user event can make it wait for a later one.
 */
bool flush_overtakes(const struct queue *queue)
{
    return user_events_seen && queue->out_of_order;
}

/* Whatever makes one of these true again also reviews the queue. */
static bool ready(const struct queue *queue)
{
    if (!queue->handle || queue->wanted <= queue->flushed || queue->pins)
        return false;
    if (runs_in_flush(queue))
        return queue->flushed + 1 < graph_gate(queue);
    return !queue->blocked || flush_overtakes(queue);
}

static bool this_thread_may_flush(const struct queue *queue)
{
    const struct driver *driver = queue->driver;
    if (!runs_in_flush(queue))
        return true;
    if (driver->busy || (out_of_memory && user_events_unset))
        return false;
    return queue->held_back || pthread_equal(driver->thread, pthread_self());
}

static struct checkpoint *take_checkpoints(struct queue *queue, position before)
{
    struct checkpoint *taken = NULL, *checkpoint;
    while ((checkpoint = queue->checkpoints) && checkpoint->pos < before) {
        DL_DELETE(queue->checkpoints, checkpoint);
        DL_APPEND(taken, checkpoint);
    }
    return taken;
}

static void release_checkpoints(struct checkpoint *checkpoints)
{
    struct checkpoint *checkpoint, *next;
    DL_FOREACH_SAFE (checkpoints, checkpoint, next) {
        real.clReleaseEvent(checkpoint->marker);
        free(checkpoint);
    }
}

static void unpin(struct queue *queue)
{
    if (--queue->pins)
        return;
    pthread_cond_broadcast(&unpinned);
    cl_command_queue owed = queue->release_owed;
    queue->release_owed = NULL;
    queue_recycle(queue);
    if (owed) {
        unlock();
        real.clReleaseCommandQueue(owed);
        lock();
    }
}

static void retry_later(struct queue *queue)
{
    if (++queue->failures < RETRIES_AT_ONCE)
        return;
    queue->wanted = queue->flushed; /* so the next demand tries again */
    if (queue->failures < RETRIES_BY_TIMER)
        graph_activate(queue);
}

static void flush_queue(struct queue *queue, const char *cause)
{
    KEEP_ERRNO;
    cl_command_queue handle = queue->handle;
    struct driver *driver = queue->driver;
    unsigned id = queue->id;
    struct flush flush = graph_flush_begin(queue);
    bool runs = runs_in_flush(queue), stops_at_gate = runs && queue->gate;
    bool marks_end = driver->traits & RACES_EXIT && flush.open_pos == flush.pos;
    struct checkpoint *passed = take_checkpoints(queue, graph_gate(queue));
    if (stops_at_gate)
        flush.pos = flush.open_pos;
    else
        queue->held_back = false;
    queue->inserted = flush.pos;
    queue->pins++;
    queue->pinned_by = pthread_self();
    driver->busy += runs;
    unlock();

    flush_count++;
    log_trace("inserted clFlush(queue %u) for %s", id, cause);
    cl_event marker = marks_end ? driver_marker(driver, handle) : NULL;
    cl_int error = CL_SUCCESS;
    if (!stops_at_gate)
        error = real.clFlush(handle);
    else if (passed)
        real.clWaitForEvents(1, &passed->prev->marker);
    release_checkpoints(passed);
    if (error != CL_SUCCESS)
        log_warn_once("an inserted clFlush(queue %u) failed with error %d", id, error);

    lock();
    driver->busy -= runs;
    if (error == CL_SUCCESS)
        queue->failures = 0;
    else
        retry_later(queue);
    graph_flush_end(&flush, error == CL_SUCCESS);
    if (marker && queue->handle) {
        cl_event earlier = queue->exit_marker;
        queue->exit_marker = marker;
        marker = earlier;
    }
    if (marker) {
        unlock();
        real.clReleaseEvent(marker);
        lock();
    }
    unpin(queue);
    graph_review(queue);
    if (error != CL_SUCCESS)
        timer_wake();
}

/* With holes in the records, only flushing after every enqueue is sure to be enough. */
static void notice_starvation(void)
{
    static bool noticed;
    if (!out_of_memory || noticed)
        return;
    noticed = true;
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        queue->plain = queue;
        graph_want(queue, queue->enqueued);
    }
    unlock();
    log_plain_warning(options.inserts ? "out of memory: flushing after every enqueue from now on"
                                      : "out of memory: reports may be incomplete");
    lock();
}

void flush_due(const char *cause)
{
    notice_starvation();
    for (struct queue *queue = graph_due, *next; queue; queue = next) {
        next = queue->due_next;
        if (!ready(queue)) {
            graph_undue(queue);
        } else if (this_thread_may_flush(queue)) {
            graph_undue(queue);
            flush_queue(queue, cause);
            next = graph_due;
        }
    }
}

static void add_checkpoint(struct queue *queue)
{
    struct checkpoint *checkpoint = allocate(sizeof *checkpoint);
    if (!checkpoint)
        return;
    cl_command_queue handle = queue->handle;
    struct checkpoint *spent = take_checkpoints(queue, queue->flushed + 1);
    checkpoint->pos = queue->enqueued;
    unlock();
    release_checkpoints(spent);
    checkpoint->marker = driver_marker(queue->driver, handle);
    lock();
    if (checkpoint->marker)
        DL_APPEND(queue->checkpoints, checkpoint);
    else
        free(checkpoint);
}

/* This does not wait for a thread that is blocked in the queue: if that one holds the driver's
 * lock, the enqueue that comes next would stop at it too. */
void flush_before_gate(struct queue *queue, const char *cause)
{
    if (!options.inserts || !queue->handle || queue->driver->traits & FLUSH_ONLY_SHOWS)
        return;
    if (!runs_in_flush(queue)) {
        if (queue->enqueued > queue->flushed)
            flush_queue(queue, cause);
    } else if (queue->enqueued > queue->flushed) {
        add_checkpoint(queue);
    }
}

void flush_await(struct queue *queue)
{
    if (!queue->pins || pthread_equal(queue->pinned_by, pthread_self()))
        return;
    uint64_t deadline = now_ms() + AWAIT_MS;
    while (queue->pins && unlock_and_wait(&unpinned, deadline))
        ;
}

void flush_forget(struct queue *queue)
{
    struct checkpoint *checkpoints = take_checkpoints(queue, NEVER);
    cl_event marker = queue->exit_marker;
    queue->exit_marker = NULL;
    unlock();
    release_checkpoints(checkpoints);
    if (marker)
        real.clReleaseEvent(marker);
    lock();
}

void flush_untracked(cl_command_queue handle)
{
    KEEP_ERRNO;
    const struct driver *driver = driver_of_queue(handle);
    if (driver && !(driver->traits & RUNS_IN_FLUSH && user_events_unset)) {
        flush_count++;
        real.clFlush(handle);
    }
}

static cl_event take_exit_marker(void)
{
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        cl_event marker = queue->exit_marker;
        queue->exit_marker = NULL;
        if (marker)
            return marker;
    }
    return NULL;
}

/* Polls, because clWaitForEvents would also flush commands that the program has abandoned. */
void flush_at_exit(void)
{
    uint64_t deadline = now_ms() + EXIT_MS;
    for (cl_event marker; now_ms() < deadline && (marker = take_exit_marker());) {
        unlock();
        while (driver_status(marker) > CL_COMPLETE && now_ms() < deadline)
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        real.clReleaseEvent(marker);
        lock();
    }
}

/* The other threads are gone, the driver's too, and the parent's work is not the child's to flush.
 */
void flush_after_fork(void)
{
    flush_start();
    flush_count = 0;
    while (graph_due)
        graph_undue(graph_due);
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        if (!pthread_equal(queue->pinned_by, pthread_self()))
            queue->pins = 0;
        queue->exit_marker = NULL;
        queue->active = false;
    }
    graph_active = NULL;
}
