/* Takes the calling thread's stack. */
#include "os/lock.h"
#include "sites/libunwind.h"
#include "sites/stack.h"
#include "sites/unwinder.h"

/* Room for the library's own frames, which come before the caller's. */
#define OWN_FRAMES 12

static bool at_every_call;

void site_start(bool frequent)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    at_every_call = frequent;
    unwinder_load(frequent);
    python_start();
    if (frequent)
        libunwind_load();
}

static call_site find(const struct stack *stack)
{
    lock();
    call_site site = stack_find(stack);
    unlock();
    return site;
}

static call_site keep(const struct stack *stack)
{
    lock();
    call_site site = stack_keep(stack);
    unlock();
    return site;
}

/* The stack, if it has been seen before and the quick unwinder can tell. */
static call_site recognise(const void *caller)
{
    const void *addresses[OWN_FRAMES + STACK_DEPTH] = {0};
    int count = libunwind_walk(addresses, COUNT(addresses));
    for (int first = 0; first < count && first <= OWN_FRAMES; first++) {
        if (addresses[first] == caller) {
            struct stack stack = {.python = NULL};
            memcpy(stack.frames, &addresses[first], sizeof stack.frames);
            return find(&stack);
        }
    }
    return NULL;
}

struct unwinding {
    struct stack stack;
    unsigned count;
};

static bool add_frame(const void *address, void *data)
{
    struct unwinding *unwinding = data;
    if (unwinding->count || address == unwinding->stack.frames[0])
        unwinding->stack.frames[unwinding->count++] = address;
    return unwinding->count == STACK_DEPTH;
}

NOINLINE static call_site unwind(const void *caller)
{
    struct unwinding unwinding = {.stack.frames = {caller}};
    unwinder_walk(add_frame, &unwinding);
    call_site site = find(&unwinding.stack);
    if (site)
        return site;
    unwinding.stack.entry =
        python_entry(unwinding.stack.frames, unwinding.count ? unwinding.count : 1);
    return keep(&unwinding.stack);
}

/* The Python frames take the place of the interpreter's own. */
NOINLINE static call_site with_python_frames(const struct stack *native)
{
    /* By default the program's threads must take their turns with the GIL as they would bare. */
    bool may_take_gil = at_every_call && native->entry.by_binding;
    struct stack stack = {.python = python_capture(may_take_gil)};
    if (!stack.python)
        return native;
    memcpy(stack.frames, native->frames, native->entry.native_frames * sizeof *stack.frames);
    return keep(&stack);
}

call_site site_capture_stack(const void *caller)
{
    KEEP_ERRNO;
    call_site site = recognise(caller);
    if (!site)
        site = unwind(caller);
    const struct stack *native = stack_of(site);
    return native && native->entry.native_frames ? with_python_frames(native) : site;
}
