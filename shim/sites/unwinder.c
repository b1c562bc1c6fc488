#include "sites/unwinder.h"

#include "os/module.h"

/* A damaged stack can seem endless. */
#define MOST_FRAMES 1000

enum { CONTINUE = 0, STOP = 4 }; /* _URC_NO_REASON and _URC_NORMAL_STOP */

typedef int (*backtrace_function)(int (*step)(void *context, void *data), void *data);
typedef const void *(*getter)(void *context);

static _Atomic backtrace_function unwind_backtrace; /* set last */
static getter get_address;

struct walk {
    bool (*visit)(const void *address, void *data);
    void *data;
    unsigned count;
    bool found;
};

/* It is loaded privately, as glibc's backtrace does, so the program's exceptions stay its own. */
void unwinder_load(bool if_absent)
{
    void *library = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_LOCAL | (if_absent ? 0 : RTLD_NOLOAD));
    if (library && (get_address = (getter)real_dlsym(library, "_Unwind_GetIP")))
        unwind_backtrace = (backtrace_function)real_dlsym(library, "_Unwind_Backtrace");
    dlerror();
}

static int step(void *context, void *data)
{
    struct walk *walk = data;
    const void *address = get_address(context);
    if (!address || ++walk->count > MOST_FRAMES)
        return STOP;
    walk->found = walk->visit(address, walk->data);
    return walk->found ? STOP : CONTINUE;
}

bool unwinder_walk(bool (*visit)(const void *address, void *data), void *data)
{
    struct walk walk = {.visit = visit, .data = data};
    backtrace_function backtrace = unwind_backtrace;
    if (backtrace)
        backtrace(step, &walk);
    return walk.found;
}
