/* A plan, for people. */
#include "plan.h"

const char *const op_names[OPS] = {
    [NOTHING] = "nothing",
    [NEW_QUEUE] = "new queue",
    [NEW_USER_EVENT] = "new user event",
    [KERNEL] = "kernel",
    [WRITE] = "write",
    [READ] = "read",
    [MAP] = "map",
    [MARKER] = "marker",
    [BARRIER] = "barrier",
    [LAST_RELEASE] = "marker and last release",
    [BAD_READ] = "read out of range",
    [FLUSH] = "flush",
    [RETAIN_RELEASE] = "retain and release",
    [FINISH] = "finish",
    [WAIT] = "wait",
    [POLL] = "poll the status of",
    [POLL_TIMES] = "poll the end time of",
    [QUERY] = "ask once for the status of",
    [CALLBACK] = "set a callback on",
    [SET] = "set",
    [RELEASE_EVENT] = "release",
    [SPIN] = "spin on the target of",
    [JOIN] = "wait for the callback at",
};

static void print_set(FILE *file, const char *label, set steps)
{
    fputs(steps ? label : "", file);
    FOR_EACH (i, steps)
        fprintf(file, " %d", (int)i);
}

void plan_print(const struct plan *plan, FILE *file)
{
    for (int i = 0; i < plan->count; i++) {
        const struct step *step = &plan->steps[i];
        if (step->in_callback)
            fprintf(file, "  %2d  callback:  ", i);
        else if (step->op != NOTHING)
            fprintf(file, "  %2d  thread %d:  ", i, step->thread);
        else
            continue;
        fprintf(file, "%s%s%s", step->blocking ? "blocking " : "",
                step->opencl_1_1 ? "OpenCL 1.1 " : "", op_names[step->op]);
        if (step->op == NEW_QUEUE || step->op == NEW_USER_EVENT)
            fprintf(file, " in context %d%s%s", step->context,
                    step->out_of_order ? ", out of order" : "", step->fails ? ", to fail" : "");
        if (step->object != NONE)
            fprintf(file, " %d", step->object);
        if (step->queue != NONE)
            fprintf(file, " on %d", step->queue);
        if (step->links)
            fprintf(file, ", with a chain of %d", step->links);
        if (step->unflushed_from)
            fprintf(file, " that is unflushed from link %d", step->unflushed_from);
        print_set(file, " for", step->waits);
        print_set(file, "; then check", step->checks);
        fputc('\n', file);
    }
}
