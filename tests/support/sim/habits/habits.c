/* Programs that show the simulated driver's habits. Each ends on a driver without the habit. */
#include "support/stage.h"

#define FAILURE (-5)

static cl_event gate;

static void open_gate_and_fetch(void)
{
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    fetch_now(c, NULL);
}

static void close_a(void)
{
    marker(a, gate = new_gate());
}

SCENARIO(flush_behind_gate)
{
    close_a();
    flush(a);
    open_gate_and_fetch();
}

SCENARIO(flush_far_behind_gate)
{
    close_a();
    marker(b, marker(a, NULL));
    flush(b);
    open_gate_and_fetch();
}

SCENARIO(release_behind_gate)
{
    close_a();
    CL(clReleaseCommandQueue(a));
    open_gate_and_fetch();
}

SCENARIO(flush_consumer_first)
{
    marker(b, step(a, NULL));
    flush(b);
    fetch_now(a, NULL);
}

SCENARIO(finish_consumer_only)
{
    fetch(b, step(a, NULL));
    CL(clFinish(b));
}

/* The other thread's call has entered the driver, and let go of the driver's lock to wait, once it
 * has submitted the queue. */
static void enqueue_beside(void *(*call)(void *))
{
    close_a();
    pthread_t other = spawn(call, NULL);
    AWAIT(!sim->unflushed(a));
    marker(a, NULL);
    open_gate_and_fetch();
    pthread_join(other, NULL);
}

static void *flush_a(void *unused)
{
    flush(a);
    return unused;
}

static void *finish_a(void *unused)
{
    CL(clFinish(a));
    return unused;
}

SCENARIO(enqueue_beside_flush)
{
    enqueue_beside(flush_a);
}

SCENARIO(enqueue_beside_finish)
{
    enqueue_beside(finish_a);
}

static atomic_int calls, flushed;

static void CL_CALLBACK flush_queue(cl_event event, cl_int status, void *queue)
{
    flush(queue);
    count_call(event, status, &calls);
}

static void CL_CALLBACK await_flush(cl_event event, cl_int status, void *unused)
{
    (void)unused;
    count_call(event, status, &calls);
    AWAIT(flushed);
}

static void call_back_on_a(void(CL_CALLBACK *callback)(cl_event, cl_int, void *), void *argument)
{
    CL(clSetEventCallback(fetch(a, NULL), CL_COMPLETE, callback, argument));
    flush(a);
    AWAIT(calls);
}

SCENARIO(callback_flushes_its_queue)
{
    call_back_on_a(flush_queue, a);
}

SCENARIO(callback_flushes_another_queue)
{
    call_back_on_a(flush_queue, b);
}

SCENARIO(flush_beside_callback)
{
    call_back_on_a(await_flush, NULL);
    flush(a);
    flushed = true;
}

static void CL_CALLBACK enqueue_on_a(cl_event event, cl_int status, void *unused)
{
    (void)unused;
    marker(a, NULL);
    count_call(event, status, &calls);
}

/* Given an argument, these two flush early, as the library might. */
SCENARIO(finish_with_enqueuing_callback)
{
    CL(clSetEventCallback(fetch(a, NULL), CL_COMPLETE, enqueue_on_a, NULL));
    if (arguments[0])
        flush(a);
    CL(clFinish(a));
    AWAIT(calls);
}

SCENARIO(wait_after_release)
{
    cl_event done = fetch(a, NULL);
    if (arguments[0])
        flush(a);
    CL(clReleaseCommandQueue(a));
    CL(clWaitForEvents(1, &done));
}

SCENARIO(flush_on_a_new_thread)
{
    CL(clSetEventCallback(fetch(a, step(a, NULL)), CL_COMPLETE, count_call, &calls));
    pthread_join(spawn(flush_a, NULL), NULL);
    EXPECT(calls == 1);
}

SCENARIO(flush_beside_finish)
{
    close_a();
    pthread_t other = spawn(finish_a, NULL);
    AWAIT(!sim->unflushed(a));
    flush(b);
    open_gate_and_fetch();
    pthread_join(other, NULL);
}

static cl_event fail_on_a(void)
{
    cl_event failed = marker(a, gate = new_gate());
    CL(clSetUserEventStatus(gate, FAILURE));
    EXPECT(clWaitForEvents(1, &failed) != CL_SUCCESS);
    fetch_now(c, NULL);
    return failed;
}

SCENARIO(finish_after_failure)
{
    fail_on_a();
    CL(clFinish(a));
}

SCENARIO(finish_after_released_failure)
{
    CL(clReleaseEvent(fail_on_a()));
    CL(clFinish(a));
}

SCENARIO(command_after_failure)
{
    fail_on_a();
    fetch_now(a, NULL);
}

SCENARIO(marker_without_event)
{
    CL(clEnqueueMarker(a, NULL));
    fetch_now(a, NULL);
}

SCENARIO(overtake_after_property)
{
    cl_command_queue_properties before = 1;
    cl_event earlier = step(a, NULL);
    CL(clSetCommandQueueProperty(a, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_TRUE, &before));
    EXPECT(before == 0 && status_of(earlier) == CL_COMPLETE);
    close_a();
    fetch_now(a, NULL);
}

SCENARIO(print_identity)
{
    char name[64], version[64];
    cl_platform_id platform;
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    CL(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL));
    printf("%s, %s\n", name, version);
    fetch_now(a, NULL);
}

SCENARIO(print_device_type)
{
    cl_device_type type;
    CL(clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    printf("type %d\n", (int)type);
    fetch_now(a, NULL);
}

/* The rest stand in for the library, to try the deadlock verdict. */

static void *poll_then_flush(void *event)
{
    pthread_setname_np(pthread_self(), arguments[0]);
    for (int i = 0; i < 4 * SIM_POLLS; i++, usleep(1000))
        status_of(event);
    return flush_a(NULL);
}

SCENARIO(late_flush)
{
    cl_event produced = step(a, NULL);
    pthread_t other = spawn(poll_then_flush, produced);
    fetch_now(b, produced);
    pthread_join(other, NULL);
}

static void *flush_as_library(void *unused)
{
    pthread_setname_np(pthread_self(), "clautoflush-run");
    return flush_a(unused);
}

SCENARIO(late_flush_blocks)
{
    close_a();
    spawn(flush_as_library, NULL);
    CL(clFinish(a));
}

SCENARIO(withheld_status)
{
    cl_event done = fetch(a, NULL);
    flush(a);
    for (int i = 0; i < 3 * SIM_POLLS; i++, usleep(1000)) {
        status_of(done);
        sim->poll();
    }
}
