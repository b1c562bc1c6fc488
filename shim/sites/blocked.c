/* Unwinds the stack of another thread, which is blocked in a call, with libdw. */
#include <unistd.h>

#include "os/lock.h"
#include "sites/libdw.h"
#include "sites/stack.h"

/* DWARF's numbers for the frame pointer and the stack pointer. */
#if defined __x86_64__ && defined __LP64__
enum { FRAME_POINTER = 6, STACK_POINTER = 7 };
#elif defined __i386__
enum { FRAME_POINTER = 5, STACK_POINTER = 4 };
#elif defined __aarch64__
enum { FRAME_POINTER = 29, STACK_POINTER = 31 };
#else
enum { FRAME_POINTER = -1, STACK_POINTER = -1 };
#endif

struct unwinding {
    struct symbols *dw;
    struct stack stack;
    unsigned count;
};

static pid_t list_no_thread(UNUSED void *session, UNUSED void *dw, UNUSED void **thread_data)
{
    return 0;
}

static bool get_thread(UNUSED void *session, UNUSED pid_t id, void *dw, void **thread_data)
{
    *thread_data = dw;
    return true;
}

/* With pointer authentication, return addresses on the stack are signed in their top bits. libdw
 * can strip those only from 0.192, so every word is stripped as it is read. That leaves the other
 * pointers as they are, and unwinding needs nothing else. */
static uintptr_t without_signature(uintptr_t word)
{
#ifdef __aarch64__
    /* This is xpaclri, written so that any assembler takes it. An older processor ignores it. */
    __asm__("mov x30, %0; hint #7; mov %0, x30" : "+r"(word) : : "x30");
#endif
    return word;
}

/* The thread may have left the call or ended, so the kernel does the reading, which cannot fault.
 */
static bool read_word(UNUSED void *session, uint64_t address, uint64_t *result, void *data)
{
    const struct symbols *dw = data;
    uintptr_t word = 0;
    bool whole = pread(dw->memory, &word, sizeof word, (off_t)address) == sizeof word;
    *result = without_signature(word);
    return whole;
}

static bool set_registers(void *thread, void *data)
{
    const struct symbols *dw = data;
    uint64_t frame = (uintptr_t)dw->anchor->frame_pointer;
    uint64_t stack = (uintptr_t)dw->anchor->stack_pointer;

    /* libdw takes the first address as that of the present instruction, which is the call. */
    dw->dwfl_thread_state_register_pc(thread, (uintptr_t)dw->anchor->return_address - 1);
    return dw->dwfl_thread_state_registers(thread, FRAME_POINTER, 1, &frame) &&
           dw->dwfl_thread_state_registers(thread, STACK_POINTER, 1, &stack);
}

/* Returns whether to stop. The first frame is the anchor's own. */
static int add_frame(void *frame, void *data)
{
    struct unwinding *unwinding = data;
    uint64_t address;
    if (!unwinding->dw->dwfl_frame_pc(frame, &address, NULL))
        return true;
    if (unwinding->count)
        unwinding->stack.frames[unwinding->count] = (const void *)(uintptr_t)address;
    return ++unwinding->count == STACK_DEPTH;
}

call_site site_unwind(struct symbols *dw, const struct anchor *anchor)
{
    static const Dwfl_Thread_Callbacks callbacks = {list_no_thread, get_thread, read_word,
                                                    set_registers,  NULL,       NULL};
    KEEP_ERRNO;
    NO_CANCELLATION;
    if (!dw || STACK_POINTER < 0 || !anchor->return_address || !anchor->stack_pointer)
        return anchor->return_address;
    if (!dw->attached)
        dw->attached = dw->dwfl_attach_state(dw->session, NULL, getpid(), &callbacks, dw);
    if (!dw->attached || (dw->memory = proc_open("mem")) < 0)
        return anchor->return_address;

    struct unwinding unwinding = {dw, .stack.frames = {anchor->return_address}};
    dw->anchor = anchor;
    dw->dwfl_getthread_frames(dw->session, getpid(), add_frame, &unwinding);
    close(dw->memory);

    lock();
    call_site site = stack_keep(&unwinding.stack);
    unlock();
    return site;
}
