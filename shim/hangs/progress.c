/* Tells a wait that is stuck from one that is only long, by whether work goes on completing. */
#include "hangs/watch.h"
#include "model/demand.h"

bool progress_between_samples;

static uint64_t process_ms, completions_sampled;

void progress_at_thread_end(struct thread *self)
{
    lock();
    progress_between_samples |= self->progress != thread_notes(self)->progress_sampled;
    unlock();
}

/* A build completes no command, but a thread that is in one is still at work. */
static bool thread_has_progressed(struct thread *thread)
{
    struct thread_notes *notes = thread_notes(thread);
    const struct api_row *call = PEEK(thread->call);
    bool has_risen = thread->progress != notes->progress_sampled;
    notes->progress_sampled = thread->progress;
    return has_risen || (call && call->kind == KIND_BUILD && !notes->stopwatch.alarm);
}

void progress_sample(uint64_t now)
{
    bool has_progressed = progress_between_samples;
    progress_between_samples = false;
    for (struct thread *thread = threads; thread; thread = thread->next)
        has_progressed |= thread_has_progressed(thread);
    if (has_progressed || completions_sampled != demand_completions)
        process_ms = now;
    if (completions_sampled == demand_completions)
        return;

    completions_sampled = demand_completions;
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        struct queue_notes *notes = queue_notes(queue);
        if (notes->finished_sampled != queue->demand.finished)
            notes->progress_ms = now;
        notes->finished_sampled = queue->demand.finished;
    }
}

uint64_t progress_of_process(void)
{
    return process_ms;
}

/* Any work may lead the program to set a user event that it still holds. A command that waits for
 * none comes nearer only as the commands before it on its queue end. */
uint64_t progress_towards_end(const struct stall *stall)
{
    if (stall->kind == STALL_CALLBACK || stall->ended || stall->fresh_markers)
        return 0;
    const struct user_event *user = stall_user_event(stall);
    if (user)
        return user->references ? process_ms : 0;
    uint64_t latest = 0;
    for (const struct need *need = stall->needs; need < stall->needs + stall->count; need++)
        if (need->queue && !need_has_ended(need) && queue_notes(need->queue)->progress_ms > latest)
            latest = queue_notes(need->queue)->progress_ms;
    return latest;
}
