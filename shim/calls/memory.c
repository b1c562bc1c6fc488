/* Memory objects, of which the library keeps no record. */
#include "calls/calls.h"
#include "flush/guess.h"

cl_int on_clReleaseMemObject(struct thread *self, cl_mem object)
{
    guess_note_release();
    return BELOW(self, clReleaseMemObject)(object);
}
