/* The one bracket around every call that the library wraps. It notes the call in its thread's
 * record, and decides whether the library takes any part in it. Call these unlocked. */
#ifndef CLAUTOFLUSH_ENTRY_BRACKET_H
#define CLAUTOFLUSH_ENTRY_BRACKET_H

#include "model/thread.h"

/* Whether the thread has a record and is between calls, and no detour applies. Then the bracket is
 * only thread_note_call() and bracket_leave(). */
INLINE bool bracket_is_ready(const struct thread *self, const struct way *way)
{
    return LIKELY(way && !(PEEK(thread_detours) | (uintptr_t)PEEK(self->call)));
}

INLINE void bracket_enter(struct thread *self, const struct api_row *call, const struct way *way,
                          const void *caller, const void *object, struct anchor anchor)
{
    self->way = way;
    thread_note_anchor(self, anchor);
    thread_note_call(self, call, caller, object);
}

void bracket_tell_return(struct thread *self);

INLINE void bracket_leave(struct thread *self)
{
    thread_note_return(self);
    if (!LIKELY(!PEEK(self->wants_return)))
        bracket_tell_return(self);
}

/* A call that is on its way through the library with no record to show for it. */
struct passage {
    const struct api_row *call;
    const void *object;
};

/* The bracket of any other call. The caller fills in the first three fields. */
struct detour_state {
    struct passage passage;
    const struct way *way;
    const void *caller;

    struct thread *self;   /* NULL if the call is to go straight on, */
    api_function straight; /* to this function, which is NULL if no library has one */
    bool pushed;           /* the record is this call's alone */
    struct passage outer;
};

void bracket_detour(struct detour_state *state, struct anchor anchor);
void bracket_close(const struct detour_state *state);

#endif
