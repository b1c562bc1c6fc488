/* Takes the calling thread's stack, cheaply enough for every call.
 *
 * Unwinding is slow, so it is done once for each path to a call, and notes where on the stack each
 * return address was. A return address fixes the size of its function's frame, and so the place of
 * the next one. A later call from the same depth therefore only has to read those words.
 *
 * alloca is the exception. Once a frame has been seen with two sizes at one depth, that path is
 * always unwound. Until then, a stale word beyond such a frame could name the wrong caller. */
#include <stdlib.h>

#include "os/lock.h"
#include "os/table.h"
#include "sites/stack.h"
#include "sites/unwinder.h"

/* Threads, recursion and alloca can make any number of paths. At this many steps, which take under
 * 4 MB, all are forgotten. */
#define MOST_STEPS 32768

/* Compilers save registers within this many words of one end of a frame. */
#define SAVE_AREA 32

#define READS_STACK __attribute__((no_sanitize("address")))

struct known {
    call_site site;
    struct python_entry entry;
};

/* A step along a path, from the innermost frame outwards. Paths that begin alike share steps. */
struct step {
    struct step_key {
        const void *from; /* the step before, or for the first the depth of the stack */
        const void *address;
    } key;
    const void *const *next; /* where the next return address is; NULL at the end of the path */
    struct known known;      /* at the end of the path */
    bool varies;             /* the frame has no fixed size, so the path cannot be followed */
    UT_hash_handle hh;
};

struct path {
    struct stack stack;
    const void *const *slots[STACK_DEPTH + 1]; /* where each of its return addresses is, or NULL */
    unsigned count;
};

static struct step *steps;

static struct step *find_step(const void *from, const void *address)
{
    struct step_key key = {from, address};
    struct step *step;
    HASH_FIND(hh, steps, &key, sizeof key, step);
    return step;
}

READS_STACK static struct known recall(const void *depth, const void *caller)
{
    const struct step *step = find_step(depth, caller);
    while (step && step->next)
        step = step->varies ? NULL : find_step(step, *step->next);
    return step ? step->known : (struct known){0};
}

static void forget_all(void)
{
    struct step *step = steps;
    HASH_CLEAR(hh, steps);
    while (step) {
        struct step *next = step->hh.next;
        free(step);
        step = next;
    }
}

void site_start(void)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    unwinder_load();
    python_start();
    lock();
    forget_all(); /* other threads may have taken stacks meanwhile, with no unwinder */
    unlock();
}

static struct step *add_step(const void *from, const void *address)
{
    struct step *step = calloc(1, sizeof *step);
    if (!step)
        return NULL;
    step->key = (struct step_key){from, address};
    HASH_ADD(hh, steps, key, sizeof step->key, step);
    if (HASH_ADDED(step))
        return step;
    free(step);
    return NULL;
}

static void remember(const void *depth, const struct path *path, struct known known)
{
    for (unsigned i = 1; i < path->count; i++)
        if (!path->slots[i])
            return;
    if (HASH_COUNT(steps) >= MOST_STEPS)
        forget_all();
    const void *from = depth;
    for (unsigned i = 0; i < path->count; i++) {
        struct step *step = find_step(from, path->stack.frames[i]);
        if (!step && !(step = add_step(from, path->stack.frames[i])))
            return;
        step->varies |= step->next && step->next != path->slots[i + 1];
        if (step->varies)
            return;
        step->next = path->slots[i + 1];
        step->known = known;
        from = step;
    }
}

/* x86 pushes a return address at the top of the frame. Other processors leave it to the function
 * to save, and then the place is certain only if the frame holds no other copy. */
READS_STACK static const void *const *find_slot(const struct unwound *frame)
{
    ptrdiff_t words = frame->high - frame->low;
    if (words > 0 && frame->high[-1] == frame->address)
        return frame->high - 1;
    const void *const *slot = NULL;
    for (ptrdiff_t i = 0; i < words; i++) {
        if (i == SAVE_AREA && words - SAVE_AREA > i)
            i = words - SAVE_AREA;
        if (frame->low[i] != frame->address)
            continue;
        if (slot)
            return NULL;
        slot = &frame->low[i];
    }
    return slot;
}

/* The frames before the caller's are the library's own. */
static bool add_frame(const struct unwound *frame, void *data)
{
    struct path *path = data;
    if (path->count || frame->address == path->stack.frames[0]) {
        path->stack.frames[path->count] = frame->address;
        path->slots[path->count++] = find_slot(frame);
    }
    return path->count == STACK_DEPTH;
}

NOINLINE static struct known learn(const void *depth, const void *caller)
{
    KEEP_ERRNO;
    struct path path = {.stack.frames = {caller}};
    unwinder_walk(add_frame, &path);
    path.count = path.count ? path.count : 1;
    struct known known = {.entry = python_entry(path.stack.frames, path.count)};
    lock();
    known.site = stack_keep(&path.stack);
    remember(depth, &path, known);
    unlock();
    return known;
}

/* The Python frames take the place of the interpreter's own. */
NOINLINE static call_site with_python_frames(struct known known)
{
    KEEP_ERRNO;
    const struct stack *native = stack_of(known.site);
    struct stack stack = {.python = native ? python_capture(known.entry) : NULL};
    if (!stack.python)
        return known.site;
    memcpy(stack.frames, native->frames, known.entry.native_frames * sizeof *stack.frames);
    lock();
    call_site site = stack_keep(&stack);
    unlock();
    return site;
}

call_site site_capture_stack(const void *caller)
{
    /* It is made odd, so that it cannot equal the address of a step. */
    const void *depth = (const char *)__builtin_frame_address(0) + 1;
    lock();
    struct known known = recall(depth, caller);
    unlock();
    if (!known.site)
        known = learn(depth, caller);
    return known.entry.native_frames ? with_python_frames(known) : known.site;
}
