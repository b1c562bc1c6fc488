/* Reads from the records what a thread or a callback is doing. */
#include "hangs/search.h"
#include "model/gate.h"

struct stall stall_of_thread(const struct thread *thread, const struct api_row *call,
                             struct need *whole)
{
    const struct waiting *wait = &thread->wait;
    const void *caller = PEEK(thread->caller);

    /* Some drivers run a kernel inside the flush, which is then part of serial mode's wait. */
    bool is_serial_wait = wait->waiting && call->kind == KIND_LAUNCH;
    struct queue *flushing = is_serial_wait ? NULL : thread->flushing;
    struct stall stall = {.kind = wait->waiting && !flushing ? STALL_WAIT : STALL_CALL,
                          .call = {call, wait->waiting ? wait->site : caller, NULL},
                          .thread = thread->id,
                          .inserted_flush = flushing,
                          .record = thread,
                          .needs = wait->needs,
                          .count = wait->count};
    if (stall.call.site == caller)
        stall.anchor = thread_anchor(thread);
    struct queue *queue =
        flushing ? flushing : queue_lookup((cl_command_queue)PEEK(thread->object));
    if (queue && stall.kind == STALL_CALL) {
        *whole = queue_whole(queue);
        /* An enqueue may be held up by the wait list of the command that it is adding. */
        whole->pos += !flushing && call->kind != KIND_OTHER && call->kind != KIND_FINISH;
        stall.needs = whole;
        stall.count = 1;
    }
    return stall;
}

const struct need *stall_gated_need(const struct stall *stall)
{
    for (unsigned i = 0; i < stall->count; i++)
        if (need_is_gated(&stall->needs[i]))
            return &stall->needs[i];
    return NULL;
}

const struct user_event *stall_user_event(const struct stall *stall)
{
    const struct need *gated = stall_gated_need(stall);
    return gated ? chain_follow_gates(NULL, gated) : NULL;
}

struct running_callback running_callback_of(const struct callback *callback)
{
    const struct thread *calls = callback_calls(callback);
    const struct api_row *call = calls ? PEEK(calls->call) : NULL;
    return (struct running_callback){
        .function = callback->function ? (const void *)callback->function : callback->data,
        .site = callback->site,
        .thread = callback->runner->id,
        .call = call,
        .anchor = call ? thread_anchor(calls) : (struct anchor){0}};
}
