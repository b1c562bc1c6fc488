/* Tells a wait that is stuck from one that is only long, by whether work goes on completing. */
#include "hangs/search.h"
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
    bool between = progress_between_samples, has_progressed = between;
    progress_between_samples = false;
    for (struct thread *thread = threads; thread; thread = thread->next)
        has_progressed |= thread_has_progressed(thread);
    if (has_progressed || completions_sampled != demand_completions)
        process_ms = now;
    if (completions_sampled == demand_completions && !between)
        return;

    completions_sampled = demand_completions;
    for (struct queue *queue = NULL; (queue = queue_next(queue));) {
        struct queue_notes *notes = queue_notes(queue);
        bool has_risen = notes->finished_sampled != queue->demand.finished;
        if (has_risen || notes->called_back) {
            notes->progress_ms = now;
            notes->progress_pos = has_risen ? 0 : notes->called_back;
        }
        notes->called_back = 0;
        notes->finished_sampled = queue->demand.finished;
    }
}

uint64_t progress_of_process(void)
{
    return process_ms;
}

/* Any work may lead the program to set a user event that it still holds. A command that waits for
 * none comes nearer only as the commands end that are before it, or that those wait for. */
uint64_t progress_towards_end(const struct stall *stall)
{
    if (stall->kind == STALL_CALLBACK || stall->ended || stall->fresh_markers)
        return 0;
    const struct user_event *user = stall_user_event(stall);
    if (user)
        return user->references ? process_ms : 0;
    static struct search search; /* It is too big for a small thread's stack. */
    search_all(&search, stall->needs, stall->count);
    uint64_t latest = 0;
    for (unsigned i = 0; i < search.count; i++) {
        const struct need *need = &search.visits[i].need;
        const struct queue_notes *notes = queue_notes(need->queue);
        if (notes->progress_pos <= need->pos && notes->progress_ms > latest)
            latest = notes->progress_ms;
    }
    return latest;
}
