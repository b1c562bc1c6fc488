/* The one bracket around every call that the library wraps. It notes the call for the watch, and
 * decides whether the library takes any part in it. Call these unlocked. */
#ifndef CLAUTOFLUSH_ENTRY_BRACKET_H
#define CLAUTOFLUSH_ENTRY_BRACKET_H

#include "model/thread.h"

struct bracket {
    struct thread *self;
    bool pushed; /* the record is this call's alone */
    struct thread fallback;
};

/* Whether the thread has a record and is between calls, and none of these detours applies. */
INLINE bool bracket_is_ready(const struct thread *self, unsigned detours)
{
    return LIKELY(!((PEEK(thread_detours) & detours) | (uintptr_t)PEEK(self->call)));
}

/* The same for a command. No finding can name a launch that returns no event. */
INLINE bool bracket_is_ready_to_enqueue(const struct thread *self, unsigned detours,
                                        enum call_kind kind, const cl_event *event)
{
    return bracket_is_ready(self, detours) ||
           (kind == KIND_LAUNCH && !event && PEEK(self->skips_audit) &&
            bracket_is_ready(self, detours & ~(unsigned)DETOUR_AUDITS));
}

struct thread *bracket_detour(struct bracket *bracket, const struct api_row *call,
                              const void *caller, const void *object);
void bracket_close(struct bracket *bracket);

/* Returns NULL if the call is to go straight to the driver, with no bracket_end. */
INLINE struct thread *bracket_begin(struct bracket *bracket, const struct api_row *call,
                                    const void *caller, const void *object, struct anchor anchor)
{
    struct thread *self = thread_self;
    bracket->pushed = false;
    if (!bracket_is_ready(self, ~(unsigned)DETOUR_LAYERED) &&
        !(self = bracket_detour(bracket, call, caller, object)))
        return NULL;
    if (call->kind == KIND_QUERY)
        self->same_object = PEEK(self->object) == object;
    thread_note_anchor(self, caller, anchor);
    thread_note_call(self, call, caller, object);
    return bracket->self = self;
}

INLINE void bracket_end(struct bracket *bracket)
{
    thread_note_return(bracket->self);
    if (!LIKELY(!bracket->pushed && !PEEK(bracket->self->reported)))
        bracket_close(bracket);
}

#endif
