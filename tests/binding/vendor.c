/* With the simulated driver, this makes a vendor's one library, like Mali's or Adreno's. It exports
 * the whole API, an extension that the headers have, and one that they do not. */
#include <CL/cl_ext.h>

#include "support/sim/sim.h"

#define OWN(name) ((name##_fn)clGetExtensionFunctionAddress(#name))

cl_int clEnqueueMigrateMemINTEL(cl_command_queue queue, const void *pointer, size_t size,
                                cl_mem_migration_flags flags, cl_uint count, const cl_event *list,
                                cl_event *event)
{
    return OWN(clEnqueueMigrateMemINTEL)(queue, pointer, size, flags, count, list, event);
}

cl_int clEnqueueNothingSIM(cl_command_queue queue, cl_uint count, const cl_event *list,
                           cl_event *event);

cl_int clEnqueueNothingSIM(cl_command_queue queue, cl_uint count, const cl_event *list,
                           cl_event *event)
{
    return OWN(clEnqueueNothingSIM)(queue, count, list, event);
}
