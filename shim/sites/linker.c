#include "sites/linker.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "os/module.h"
#include "os/worker.h"
#include "sites/unwinder.h"

#define PATIENCE_MS 2000

struct question {
    void (*ask)(void *data);
    atomic_bool settled; /* set by the helper when it ends, and by the asker when it gives up */
    max_align_t data[];
};

/* The process in which a helper is overdue. A forked child has no such thread, and a fresh lock. */
static _Atomic pid_t overdue_in;

static void *help(void *argument)
{
    struct question *question = argument;
    pthread_setname_np(pthread_self(), "clautoflush-dw");
    question->ask(question->data);
    if (atomic_exchange(&question->settled, true)) {
        overdue_in = 0;
        free(question);
    }
    return NULL;
}

/* Returns false if the question has been left to the helper, which will free it. */
static bool await_helper(pthread_t thread, struct question *question)
{
    /* Counting naps leaves out any time for which the process was stopped. */
    for (int nap = 0; nap < PATIENCE_MS && !question->settled; nap++)
        sleep_a_moment();
    pthread_detach(thread);
    if (question->settled)
        return true;
    overdue_in = getpid();
    if (!atomic_exchange(&question->settled, true))
        return false;
    overdue_in = 0;
    return true;
}

static bool is_in_module(const void *address, void *module)
{
    return module_of(address) == module;
}

/* A constructor or destructor may hold the lock itself. Then only its own thread can take it. */
static bool called_by_linker(void)
{
#ifdef __GLIBC__
    const void *linker = module_of((const void *)getauxval(AT_BASE));
#else
    const void *linker = NULL; /* musl's linker is its libc, and calls them without its lock */
#endif
    return linker && unwinder_walk(is_in_module, (void *)linker);
}

bool linker_ask(void (*ask)(void *data), void *data, size_t size)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    if (called_by_linker()) {
        ask(data);
        dlerror(); /* a failure of ours is not the program's */
        return true;
    }
    struct question *question = overdue_in == getpid() ? NULL : malloc(sizeof *question + size);
    if (!question)
        return false;
    question->ask = ask;
    question->settled = false;
    memcpy(question->data, data, size);

    pthread_t thread;
    bool started = thread_start(&thread, false, help, question) == 0;
    if (started && !await_helper(thread, question))
        return false;
    memcpy(data, question->data, size);
    free(question);
    return started;
}
