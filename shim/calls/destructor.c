/* Memory objects' destructor callbacks. */
#include "calls/relay.h"
#include "os/memory.h"

struct destructor {
    destructor_callback function;
    void *data;
    call_site site;

    /* Only an object's first is in the table, since that one runs last. */
    cl_mem object;
    bool is_listed, is_due;
    UT_hash_handle hh;
};

static struct destructor *destructors;
static atomic_bool has_destructors;

void destructors_note_release(cl_mem object)
{
    if (!PEEK(has_destructors))
        return;
    struct destructor *destructor;
    lock();
    HASH_FIND_PTR(destructors, &object, destructor);
    if (destructor && !destructor->is_due) {
        destructor->is_due = true;
        callback_destructors_due++;
    }
    unlock();
}

static void list(struct destructor *destructor)
{
    KEEP_ERRNO;
    const struct destructor *earlier;
    HASH_FIND_PTR(destructors, &destructor->object, earlier);
    if (!earlier) {
        HASH_ADD_PTR(destructors, object, destructor);
        destructor->is_listed = HASH_ADDED(destructor);
    }
    has_destructors = true;
}

static void forget(struct destructor *destructor)
{
    if (destructor->is_listed)
        HASH_DEL(destructors, destructor);
    callback_destructors_due -= destructor->is_due;
    deallocate(destructor);
}

static void CL_CALLBACK relay_destructor(cl_mem object, void *data)
{
    struct destructor *destructor = data;
    destructor_callback function = destructor->function;
    data = destructor->data;
    struct callback *callback = NULL;
    if (!(thread_detours & DETOUR_OFF) && !lock_is_mine) {
        lock();
        callback = callback_add(thread_self, NULL, (void *)function, &(struct need){.queue = NULL},
                                destructor->site);
        forget(destructor);
        unlock();
    }
    bool seen = callback && relay_start(callback);
    function(object, data);
    if (seen && !(thread_detours & DETOUR_OFF)) {
        lock();
        relay_end_and_unlock(callback);
    }
}

cl_int on_clSetMemObjectDestructorCallback(struct thread *self, cl_mem object,
                                           destructor_callback function, void *data)
{
    clSetMemObjectDestructorCallback_function below = BELOW(self, clSetMemObjectDestructorCallback);
    struct destructor *destructor = function ? allocate(sizeof *destructor) : NULL;
    if (!destructor)
        return below(object, function, data);
    *destructor = (struct destructor){function, data, thread_command(self).site, .object = object};
    lock();
    list(destructor);
    unlock();
    cl_int error = below(object, relay_destructor, destructor);
    if (error != CL_SUCCESS) {
        lock();
        forget(destructor);
        unlock();
    }
    return error;
}
