/* Programs that work on a driver that batches, unless it is flushed before they ask for it. */
#include <sys/mman.h>

#include "harm.h"

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static atomic_int calls;

/* Far longer than a quick timer takes, and far shorter than the default's pause. */
static void think(void)
{
    careless_flush(a);
    usleep(100000);
}

static void CL_CALLBACK take_mutex(cl_event event, cl_int status, void *unused)
{
    EXPECT(event && status >= CL_COMPLETE && !unused);
    EXPECT(pthread_mutex_lock(&mutex) == 0);
    pthread_mutex_unlock(&mutex);
    calls++;
}

/* A driver may call back on this thread if the command has got that far. */
static void set_callback_under_mutex(cl_event event, cl_int status)
{
    pthread_mutex_lock(&mutex);
    CL(clSetEventCallback(event, status, take_mutex, NULL));
    pthread_mutex_unlock(&mutex);
}

static void finish_and_await(int callbacks)
{
    CL(clFinish(a));
    AWAIT(calls == callbacks);
    fetch_now(a, NULL);
}

SCENARIO(callback_under_lock)
{
    cl_event done = step(a, NULL);
    think();
    set_callback_under_mutex(done, CL_COMPLETE);
    finish_and_await(1);
}

SCENARIO(read_under_lock)
{
    CL(clSetEventCallback(step(a, NULL), CL_COMPLETE, take_mutex, NULL));
    pthread_mutex_lock(&mutex);
    fetch(a, NULL);
    pthread_mutex_unlock(&mutex);
    finish_and_await(1);
}

/* The argument says whose status is asked for: the callback's event, a user event, or a command on
 * another queue that depends on it. */
SCENARIO(glances_under_lock)
{
    enum { ROUNDS = 3 };
    for (int round = 0; round < ROUNDS; round++) {
        cl_event gate = new_gate(), done = step(a, NULL);
        CL(clSetEventCallback(done, CL_COMPLETE, take_mutex, NULL));
        cl_event first = !strcmp(arguments[0], "user")        ? gate
                         : !strcmp(arguments[0], "dependent") ? marker(b, done)
                                                              : done;
        pthread_mutex_lock(&mutex);
        status_of(first);
        usleep(100000);
        status_of(done);
        pthread_mutex_unlock(&mutex);
        CL(clSetUserEventStatus(gate, CL_COMPLETE));
        CL(clFinish(a));
        CL(clFinish(b));
        usleep(300000); /* so the rounds together outlast the pause */
    }
    finish_and_await(ROUNDS);
}

SCENARIO(polls_beside_callbacks)
{
    enum { ROUNDS = 100 };
    for (int round = 0; round < ROUNDS; round++) {
        CL(clSetEventCallback(step(a, NULL), CL_COMPLETE, take_mutex, NULL));
        poll_status(step(a, NULL));
    }
    finish_and_await(ROUNDS);
}

static void CL_CALLBACK destroy_under_mutex(cl_mem object, void *unused)
{
    EXPECT(object && !unused && pthread_mutex_lock(&mutex) == 0);
    pthread_mutex_unlock(&mutex);
}

/* Only a pending copy keeps each buffer alive. Under the lock comes a gated command, and with an
 * argument a read before it. */
SCENARIO(destructor_under_lock)
{
    for (int i = 0; i < 300; i++) {
        cl_event gate = new_gate();
        cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof expected, NULL, NULL);
        CL(clSetMemObjectDestructorCallback(buffer, destroy_under_mutex, NULL));
        CL(clEnqueueCopyBuffer(a, data, buffer, 0, 0, sizeof expected, 0, NULL, NULL));
        CL(clReleaseMemObject(buffer));
        pthread_mutex_lock(&mutex);
        if (arguments[0])
            fetch(a, NULL);
        marker(a, gate);
        pthread_mutex_unlock(&mutex);
        CL(clSetUserEventStatus(gate, CL_COMPLETE));
        fetch_now(a, NULL);
    }
}

/* A buffer that the program still holds cannot be destroyed by a flush, so it costs no cure. */
SCENARIO(poll_before_gate_beside_a_destructor)
{
    CL(clSetMemObjectDestructorCallback(data, destroy_under_mutex, NULL));
    cl_event gate = new_gate(), done = step(a, NULL);
    marker(a, gate);
    poll_status(done);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    fetch_now(a, NULL);
}

static void CL_CALLBACK read_on_b(cl_event event, cl_int status, void *after)
{
    EXPECT(event && status == CL_COMPLETE);
    fetch(b, after);
}

/* The read waits for a queue whose callback is running, so it cannot be run at once. */
SCENARIO(watches_a_callbacks_read)
{
    cl_event done = step(a, NULL);
    CL(clSetEventCallback(done, CL_COMPLETE, read_on_b, done));
    AWAIT(fetched == expected);
}

static void CL_CALLBACK need_host(__attribute__((unused)) void *unused)
{
    EXPECT(calls);
}

SCENARIO(read_behind_native_kernel)
{
    cl_event native;
    CL(clEnqueueNativeKernel(b, need_host, NULL, 0, 0, NULL, NULL, 0, NULL, &native));
    fetch(a, step(a, fetch(b, native)));
    calls++;
    CL(clFinish(b));
    CL(clFinish(a));
}

SCENARIO(glance_at_native_kernel)
{
    cl_event native;
    CL(clEnqueueNativeKernel(a, need_host, NULL, 0, 0, NULL, NULL, 0, NULL, &native));
    status_of(native);
    calls++;
    fetch_now(a, NULL);
}

/* No timer serves these, and each is on a new queue. Oclgrind's flush runs the command, so
 * after the first poll one query is enough. */
SCENARIO(polls_native_kernels)
{
    calls++;
    for (int round = 0; round < 100; round++) {
        cl_event native;
        cl_command_queue queue = new_queue(0);
        CL(clEnqueueNativeKernel(queue, need_host, NULL, 0, 0, NULL, NULL, 0, NULL, &native));
        EXPECT(!round || status_of(native) == CL_COMPLETE);
        poll_status(native);
        CL(clReleaseCommandQueue(queue));
    }
    fetch_now(a, NULL);
}

static void CL_CALLBACK read_times(cl_event event, cl_int status, void *unused)
{
    cl_ulong end;
    usleep(20000); /* until the program's wait has returned */
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    count_call(event, status, &calls);
    EXPECT(!unused);
}

SCENARIO(callback_reads_its_times)
{
    cl_command_queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
    for (int i = 0; i < 8; i++)
        CL(clSetEventCallback(step(timed, NULL), CL_COMPLETE, read_times, NULL));
    CL(clFinish(timed));
    finish_and_await(8);
}

SCENARIO(callback_on_an_older_command_under_lock)
{
    cl_event older = marker(a, NULL);
    set_callback_under_mutex(step(a, NULL), CL_COMPLETE);
    think();
    set_callback_under_mutex(older, CL_COMPLETE);
    finish_and_await(2);
}

SCENARIO(callbacks_on_a_batch)
{
    enum { BATCH = 20 };
    cl_event batch[BATCH];
    for (int i = 0; i < BATCH; i++)
        batch[i] = marker(a, NULL);
    set_callback_under_mutex(batch[0], CL_COMPLETE);
    think();
    for (int i = 1; i < BATCH; i++)
        set_callback_under_mutex(batch[i], CL_COMPLETE);
    finish_and_await(BATCH);
}

/* Invalid, like the next two: the program drops the memory of a command that it never waits for. */
SCENARIO(freed_target)
{
    void *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CL(clEnqueueReadBuffer(a, data, CL_FALSE, 0, sizeof expected, page, 0, NULL, NULL));
    mprotect(page, 4096, PROT_NONE);
    think();
    fetch_now(b, NULL);
}

SCENARIO(freed_source)
{
    void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CL(clEnqueueWriteBuffer(a, data, CL_FALSE, 0, sizeof expected, page, 0, NULL, NULL));
    mprotect(page, 4096, PROT_NONE);
    think();
    fetch_now(b, NULL);
}

/* The source of a write is filled after the enqueue. The argument says how often. */
SCENARIO(late_source)
{
    static cl_uint source;
    for (long left = arguments[0] ? strtol(arguments[0], NULL, 10) : 1; left > 0; left--) {
        CL(clEnqueueWriteBuffer(a, data, CL_FALSE, 0, sizeof source, &source, 0, NULL, NULL));
        think();
        source = ++expected;
        fetch_now(a, NULL);
        stage_check();
    }
}

static atomic_bool stopped;

static void CL_CALLBACK enqueue_next(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status;
    EXPECT(++calls < 1000);
    if (!stopped) {
        CL(clSetEventCallback(marker(a, NULL), CL_COMPLETE, enqueue_next, unused));
        careless_flush(a);
    }
}

/* Where a flush runs the callbacks, one for the first callback would run the chain for ever. */
SCENARIO(callback_chain_until_stopped)
{
    enqueue_next(NULL, CL_COMPLETE, NULL);
    usleep(50000);
    stopped = true;
    finish_and_await(2);
}
