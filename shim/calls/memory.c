/* The releases of memory objects and contexts. */
#include "os/memory.h"
#include "calls/calls.h"
#include "flush/guess.h"
#include "flush/release.h"

/* A context has a record only while the program holds more than one reference to it. */
static struct shared_context {
    cl_context handle;
    unsigned retains;
    UT_hash_handle hh;
} * shared_contexts;

cl_int on_clReleaseMemObject(struct thread *self, cl_mem object)
{
    guess_note_release();
    destructors_note_release(object);
    return BELOW(self, clReleaseMemObject)(object);
}

cl_int on_clRetainContext(struct thread *self, cl_context context)
{
    cl_int error = BELOW(self, clRetainContext)(context);
    if (error != CL_SUCCESS)
        return error;
    KEEP_ERRNO;
    struct shared_context *shared;
    lock();
    HASH_FIND_PTR(shared_contexts, &context, shared);
    if (shared) {
        shared->retains++;
    } else if ((shared = allocate(sizeof *shared))) {
        *shared = (struct shared_context){.handle = context, .retains = 1};
        HASH_ADD_PTR(shared_contexts, handle, shared);
        if (!HASH_ADDED(shared))
            deallocate(shared);
    }
    unlock();
    return error;
}

/* A queue that we are keeping would keep its context, and that context's destructor callbacks. So
 * it goes before the last release; but not before a copy's, after which its events may be used. */
cl_int on_clReleaseContext(struct thread *self, cl_context context)
{
    struct shared_context *shared;
    lock();
    HASH_FIND_PTR(shared_contexts, &context, shared);
    if (!shared) {
        releases_pass_on_relocking(context);
    } else if (--shared->retains == 0) {
        HASH_DEL(shared_contexts, shared);
        deallocate(shared);
    }
    unlock();
    return BELOW(self, clReleaseContext)(context);
}
