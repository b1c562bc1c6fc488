/* Hangs after the shape of public bug reports. Where the fault is that of a driver which is not at
 * hand, the simulated one stands in. */
#include "hanging.h"

static atomic_int calls;

/* pocl/pocl#1177 */
SCENARIO(stuck_setting_gate)
{
    cl_event gate = new_gate();
    fetch(a, step(a, store(a, gate)));
    stick_in("clSetUserEventStatus");
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
}

/* pocl/pocl#536 */
SCENARIO(map_behind_kernel)
{
    launch_endless(a);
    EXPECT(clEnqueueMapBuffer(a, data, CL_TRUE, CL_MAP_READ, 0, 4, 0, NULL, NULL, NULL));
}

/* intel/compute-runtime#247 */
SCENARIO(unmap_waits_for_its_list)
{
    void *mapped = clEnqueueMapBuffer(a, data, CL_TRUE, CL_MAP_WRITE, 0, 4, 0, NULL, NULL, NULL);
    stick_in("clEnqueueUnmapMemObject");
    CL(clEnqueueUnmapMemObject(a, data, mapped, 1, &(cl_event){new_gate()}, NULL));
}

CALLBACK(open_gate)
{
    CL(clSetUserEventStatus(given, CL_COMPLETE));
}

/* intel/compute-runtime#869: every host function has run, and then a transfer hangs. */
SCENARIO(read_after_host_function)
{
    cl_event gate = new_gate();
    CL(clSetEventCallback(step(a, NULL), CL_COMPLETE, open_gate, gate));
    marker(a, gate);
    CL(clFinish(a));
    stick_in("clEnqueueReadBuffer");
    fetch_now(a, NULL);
}

/* CHIP-SPV/chipStar#1090 and GPUOpen-Archive/CodeXL#119: the driver loses the callback. */
SCENARIO(lost_callback)
{
    cl_event gate = new_gate(), ended = step(a, NULL);
    CL(clFinish(a));
    CL(clSetEventCallback(ended, CL_COMPLETE, arguments[0] ? open_gate : count_call,
                          arguments[0] ? (void *)gate : &calls));
    if (arguments[0])
        fetch_now(a, gate);
    stay();
}

static void release_queue(void)
{
    stick_in("clReleaseCommandQueue");
    CL(clReleaseCommandQueue(a));
}

/* opencv/opencv#1055 */
SCENARIO(release_at_exit)
{
    EXPECT(atexit(release_queue) == 0);
    usleep(800000); /* so that the watch has nothing to do */
    exit(0);
}

static void *finish_endless_kernel(void *unused)
{
    launch_endless(b);
    calls++;
    CL(clFinish(b));
    return unused;
}

/* inducer/pyopencl#824: a release waits for another thread's kernel. */
SCENARIO(release_beside_other_thread)
{
    cl_event ended = fetch(a, NULL);
    CL(clFinish(a));
    spawn(finish_endless_kernel, NULL);
    while (!calls)
        usleep(1000);
    stick_in("clReleaseEvent");
    CL(clReleaseEvent(ended));
}
