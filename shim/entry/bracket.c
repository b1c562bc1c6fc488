#include "entry/bracket.h"

#include "calls/calls.h"
#include "drivers/turns.h"
#include "entry/life.h"
#include "loader/scope.h"
#include "log/log.h"
#include "model/callback.h"

static _Thread_local struct passage passing;

static void trace(const struct api_row *call, const void *object)
{
    lock();
    const struct queue *queue = queue_lookup((cl_command_queue)object);
    unsigned id = queue ? queue->id : 0;
    unlock();
    if (id)
        log_trace("%s(queue %u)", call->name, id);
    else if (object)
        log_trace("%s(%p)", call->name, object);
    else
        log_trace("%s", call->name);
}

/* Whether the thread is somewhere below a call, and has not come back up into a callback. */
static bool is_below_call(const struct thread *self)
{
    const struct callback *callback = PEEK(self->callback);
    return self != &thread_nobody && PEEK(self->call) && !(callback && callback->inside_call);
}

/* One call may cross the library several times: as an export, under a forwarder, and as a layer. */
static bool is_same_call(const struct thread *self, struct passage passage)
{
    return is_below_call(self) && PEEK(self->call) == passage.call &&
           PEEK(self->object) == passage.object;
}

/* Some drivers implement one call by another, through a symbol that is ours. A tail call from the
 * loader or the driver leaves our own return address. */
static bool is_made_below(const struct thread *self, const void *caller)
{
    return is_below_call(self) &&
           (module_is_ours(caller) ||
            (self->way && module_of(caller) == module_of((const void *)self->way->function)));
}

/* Fills in the way of an export. Returns the function that it leads to. */
static api_function find_function(struct detour_state *state, bool comes_back)
{
    enum api_call call = (enum api_call)(state->passage.call - api_rows);
    bool by_symbol = !state->way || state->way == scope_common_ways[call];
    api_function own = comes_back && by_symbol && call != API_clGetExtensionFunctionAddress
                           ? scope_behind_dispatch(call, state->passage.object)
                           : NULL;
    if (own)
        return own;
    if (!state->way)
        state->way = scope_find_way(call, state->caller);
    return state->way ? state->way->function : NULL;
}

/* The records cannot follow the call. If it may free a queue, they must never be acted on again. */
static struct thread *skip_or_disable(const struct api_row *call)
{
    if (call == &api_rows[API_clReleaseCommandQueue])
        thread_detours |= DETOUR_OFF;
    return NULL;
}

/* The record for a call of the program's, or NULL. */
static struct thread *find_record(struct detour_state *state)
{
    struct thread *self = thread_self;
    if (lock_is_mine) /* a signal handler has interrupted the library */
        return skip_or_disable(state->passage.call);
    if (self == &thread_nobody) {
        self = thread_enrol();
    } else if (PEEK(self->call)) {
        lock();
        state->pushed = (self = thread_push());
        unlock();
    }
    return self ? self : skip_or_disable(state->passage.call);
}

/* The thread whose turn it is may be waiting for a callback to set a user event. */
static void take_turn(struct thread *self, const struct api_row *call)
{
    lock();
    if (call != &api_rows[API_clSetUserEventStatus] || !thread_in_callback(self))
        turn_await_relocking(self, call);
    POKE(self->call, call);
    unlock();
}

void bracket_detour(struct detour_state *state, struct anchor anchor)
{
    const struct api_row *call = state->passage.call;
    const void *object = state->passage.object;
    if (PEEK(thread_detours) & (DETOUR_STARTING | DETOUR_FORKING))
        life_start();
    unsigned detours = thread_detours;
    struct thread *self = thread_self;
    bool same_call = is_same_call(self, state->passage);
    bool from_below = same_call || is_made_below(self, state->caller);
    bool passes_again = passing.call == call && passing.object == object;
    bool by_entry = state->way && state->way->library->reached != BY_SYMBOL;
    state->straight = find_function(state, from_below || passes_again);
    state->pushed = false;
    state->self = from_below || !state->way || detours & DETOUR_OFF ? NULL : find_record(state);
    if (!state->self) {
        /* The library that is nearest to the driver is the one for calls of our own. */
        if (same_call && by_entry)
            self->way = state->way;
        state->outer = passing;
        passing = state->passage;
        return;
    }

    if (detours & DETOUR_TRACE)
        trace(call, object);
    if (detours >= DETOUR_OBSERVER)
        OBSERVE(call_begins, (state->self, call));
    if (detours & DETOUR_TURNS)
        take_turn(state->self, call);
    bracket_enter(state->self, call, state->way, state->caller, object, anchor);
}

void bracket_tell_return(struct thread *self)
{
    if (!(thread_detours & DETOUR_OFF))
        OBSERVE(call_ends, (self));
}

/* A fibre may have moved to another thread meanwhile. Its record then stays with the old one. */
void bracket_close(const struct detour_state *state)
{
    if (!state->self) {
        passing = state->outer;
        return;
    }
    bracket_leave(state->self);
    if (state->pushed && state->self == thread_self && !(thread_detours & DETOUR_OFF)) {
        lock();
        thread_pop();
        unlock();
    }
}
