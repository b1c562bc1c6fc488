/* Programs that owe no flush, and that hang if one waits for a lock or for a command. */
#include "harm.h"

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static atomic_int started, ended;

static void CL_CALLBACK query(cl_event event, cl_int status, void *later)
{
    EXPECT(event && status == CL_COMPLETE);
    status_of(later);
    careless_flush(a);
    ended++;
}

SCENARIO(callback_queries_its_queue)
{
    cl_event first = step(a, NULL);
    flush(a);
    CL(clSetEventCallback(first, CL_COMPLETE, query, step(a, NULL)));
    AWAIT(ended);
    fetch_now(a, NULL);
}

static void CL_CALLBACK take_mutex(cl_event event, cl_int status, void *unused)
{
    EXPECT(event && status == CL_COMPLETE && !unused);
    started++;
    EXPECT(pthread_mutex_lock(&mutex) == 0);
    pthread_mutex_unlock(&mutex);
    ended++;
}

SCENARIO(query_beside_callback)
{
    cl_event first = step(a, NULL);
    flush(a);
    cl_event later = step(a, NULL);
    pthread_mutex_lock(&mutex);
    CL(clSetEventCallback(first, CL_COMPLETE, take_mutex, NULL));
    AWAIT(started);
    status_of(later);
    careless_flush(a);
    pthread_mutex_unlock(&mutex);
    fetch_now(a, NULL);
}

/* For a driver that runs callbacks inside the flush. */
SCENARIO(set_callback_under_its_mutex)
{
    pthread_mutex_lock(&mutex);
    CL(clSetEventCallback(step(a, NULL), CL_COMPLETE, take_mutex, NULL));
    careless_flush(a);
    pthread_mutex_unlock(&mutex);
    fetch_now(a, NULL);
    AWAIT(ended);
}

static void *finish(void *queue)
{
    CL(clFinish(queue));
    return NULL;
}

SCENARIO(query_beside_finish)
{
    cl_event gate = new_gate(), gated = step(a, gate);
    pthread_t finisher = spawn(finish, a);
    while (sim->unflushed(a))
        usleep(200);
    status_of(gated);
    careless_flush(a);
    open_gate(gate);
    pthread_join(finisher, NULL);
    fetch_now(a, NULL);
}

SCENARIO(query_consumer_then_flush_producer)
{
    status_of(step(b, step(a, NULL)));
    careless_flush(b);
    flush(a);
    fetch_now(b, NULL);
}

/* If each query paid for the flush that never ends, this would take longer than any timeout. */
SCENARIO(work_beside_endless_kernel)
{
    EXPECT(status_of(launch_endless(b)) > CL_COMPLETE);
    careless_flush(b);
    for (int i = 0; i < 2000; i++) {
        status_of(marker(a, NULL));
        CL(clFinish(a));
    }
    fetch_now(a, NULL);
    stage_check();
    puts("right");
    _exit(0); /* since exit would give that flush some seconds more */
}

static void *open_when_finishing(void *gate)
{
    AWAIT(started);
    let_timer_run();
    open_gate(gate);
    return NULL;
}

/* For a driver whose clFinish waits only for what it flushes itself. Given an argument, this waits
 * until the library has flushed the gated commands. */
SCENARIO(finish_after_flush_behind_gate)
{
    cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = new_gate(), gated = fetch(queue, step(queue, gate));
    while (arguments[0] && sim->unflushed(queue)) {
        status_of(gated);
        usleep(1000);
    }
    careless_flush(queue);
    if (!getenv("CARELESS")) /* the control must not depend on which thread is quicker */
        spawn(open_when_finishing, gate);
    started++;
    CL(clFinish(queue));
}

/* Rusticl 22.3 ends this by luck of timing, and others never do. */
SCENARIO(finish_holding_callbacks_lock)
{
    pthread_mutex_lock(&mutex);
    CL(clSetEventCallback(step(a, NULL), CL_COMPLETE, take_mutex, NULL));
    step(a, NULL);
    CL(clFinish(a));
    pthread_mutex_unlock(&mutex);
    fetch_now(a, NULL);
}
