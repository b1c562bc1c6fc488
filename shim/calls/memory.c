/* Memory objects and contexts, of which the library keeps no record. */
#include "calls/calls.h"
#include "flush/guess.h"
#include "flush/release.h"

cl_int on_clReleaseMemObject(struct thread *self, cl_mem object)
{
    guess_note_release();
    return BELOW(self, clReleaseMemObject)(object);
}

/* A queue that we are keeping would keep its context, and that context's destructor callbacks. */
cl_int on_clReleaseContext(struct thread *self, cl_context context)
{
    lock();
    releases_pass_on_relocking(context);
    unlock();
    return BELOW(self, clReleaseContext)(context);
}
