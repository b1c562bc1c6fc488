/* Programs that print what their calls return, which must not depend on the library. */
#include "harm.h"

#define SHOW(call) printf("%s: %d\n", #call, (int)(call))
#define FAILURE CL_OUT_OF_RESOURCES

/* On Rusticl 25.0, clFinish returns the error of the last command, if its event still exists. */
static void finish_after(cl_event failed)
{
    let_timer_run();
    SHOW(clWaitForEvents(1, &failed));
    CL(clReleaseEvent(failed));
    usleep(sim ? 30000 : 500000); /* a real driver's thread has yet to let go of the event */
    SHOW(clFinish(a));
    fetch_now(b, NULL);
}

SCENARIO(finish_after_released_failure)
{
    cl_event gate = new_gate(), gated = fetch(a, gate);
    CL(clSetUserEventStatus(gate, FAILURE));
    finish_after(gated);
}

SCENARIO(finish_after_flush_before_failure)
{
    cl_event gate = new_gate();
    marker(a, NULL);
    cl_event gated = fetch(a, gate);
    status_of(gated);
    let_timer_run();
    CL(clSetUserEventStatus(gate, FAILURE));
    finish_after(gated);
}

/* Here a marker of the library's would hide the error. */
SCENARIO(finish_after_kept_failure)
{
    cl_event gate = new_gate(), gated = fetch(a, gate);
    CL(clSetUserEventStatus(gate, FAILURE));
    status_of(gated);
    let_timer_run();
    SHOW(clFinish(a));
    SHOW(clFinish(a));
    fetch_now(b, NULL);
}

SCENARIO(marker_without_event)
{
    SHOW(clEnqueueMarker(a, NULL));
    SHOW(clFinish(a));
    fetch_now(a, NULL);
}

SCENARIO(release_all_events)
{
    unsigned before = sim->live_events();
    cl_command_queue queue = new_queue(0);
    for (int i = 0; i < 3; i++) {
        cl_event gate = new_gate(), first = marker(queue, NULL), gated = marker(queue, gate);
        open_gate(gate);
        status_of(gated);
        CL(clFinish(queue));
        CL(clReleaseEvent(gate) | clReleaseEvent(first) | clReleaseEvent(gated));
    }
    CL(clReleaseCommandQueue(queue));
    AWAIT(sim->live_events() <= before);
    fetch_now(a, NULL);
}
