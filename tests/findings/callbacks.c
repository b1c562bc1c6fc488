/* Programs that set callbacks on commands which they have not flushed. */
#include <poll.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <time.h>

#include "support/stage.h"

static atomic_int calls;
static sem_t semaphore;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static int channel[2];

/* It tells the program in every way at once. */
static void CL_CALLBACK announce(cl_event event, cl_int status, void *gate)
{
    EXPECT(status == CL_COMPLETE && status_of(event) == CL_COMPLETE);
    if (gate)
        CL(clSetUserEventStatus(gate, CL_COMPLETE));
    pthread_mutex_lock(&mutex);
    calls++;
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&mutex);
    sem_post(&semaphore);
    EXPECT(write(channel[1], "", 1) == 1);
}

__attribute__((constructor)) static void prepare(void)
{
    EXPECT(sem_init(&semaphore, 0, 0) == 0 && pipe(channel) == 0);
}

static void subscribe(cl_event gate)
{
    cl_event read = fetch(a, step(a, NULL));
    CL(clSetEventCallback(read, CL_COMPLETE, announce, gate));
    CL(clReleaseEvent(read));
}

static bool is(const char *how)
{
    return !strcmp(arguments[0], how);
}

static void *await_semaphore(void *unused)
{
    sem_wait(&semaphore);
    return unused;
}

static void await_condition(void)
{
    pthread_mutex_lock(&mutex);
    while (!calls)
        pthread_cond_wait(&condition, &mutex);
    pthread_mutex_unlock(&mutex);
}

static void pass_time(void)
{
    if (!is("spin"))
        usleep(is("slow-sleep-loop") ? 30000 : 5000);
    if (is("other-calls"))
        CL(clFinish(b));
}

/* The first argument says how it waits. With a second, it has flushed. */
SCENARIO(awaits_callback)
{
    cl_event gate = is("user-event") || is("polled-user-event") ? new_gate() : NULL;
    subscribe(gate);
    if (arguments[1])
        flush(a);
    if (is("semaphore"))
        await_semaphore(NULL);
    else if (is("thread"))
        pthread_join(spawn(await_semaphore, NULL), NULL);
    else if (is("condition"))
        await_condition();
    else if (is("timed-wait"))
        sem_timedwait(&semaphore, &(struct timespec){.tv_sec = time(NULL) + 600});
    else if (is("pipe"))
        poll(&(struct pollfd){channel[0], POLLIN, 0}, 1, -1);
    else if (is("user-event"))
        CL(clWaitForEvents(1, &gate));
    else if (is("polled-user-event"))
        poll_status(gate);
    else
        while (!calls)
            pass_time();
    fetch_now(a, NULL);
}

SCENARIO(spins_then_vanishes)
{
    subscribe(NULL);
    AWAIT(calls);
    _exit(0);
}

static void *nap(void *unused)
{
    usleep(1000 * (unsigned)atoi(arguments[1]));
    return unused;
}

static long clock_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static void slow_finish(const struct sim_call *call, void *unused)
{
    if (call->queue == b && !call->leaving)
        pthread_join(spawn(nap, unused), NULL);
}

/* The arguments say what its work is, and how many milliseconds it takes. */
SCENARIO(works_then_finishes)
{
    subscribe(NULL);
    if (is("sleeping"))
        nap(NULL);
    if (is("joining"))
        pthread_join(spawn(nap, NULL), NULL);
    for (long end = clock_ms() + atoi(arguments[1]); is("computing") && clock_ms() < end;)
        ;
    if (is("other-queue")) {
        sim->set_hook(slow_finish, NULL);
        CL(clFinish(b));
    }
    CL(clFinish(a));
    AWAIT(calls);
}

static bool log_has_note(void)
{
    char text[4096] = "";
    FILE *log = fopen(getenv("CLAUTOFLUSH_LOG_FILE"), "r");
    bool has = log && fgets(text, sizeof text, log) && strstr(text, "unconfirmed-callback");
    if (log)
        fclose(log);
    return has;
}

/* Its own work outlasts the delay. With an argument, it then waits for a callback from that line.
 */
SCENARIO(outlasts_delay)
{
    for (int round = 0; round < (arguments[0] ? 2 : 1); round++) {
        subscribe(NULL);
        while (!log_has_note())
            usleep(10000);
        await_semaphore(NULL);
        CL(clFinish(a));
    }
}

/* It goes on filling the queue until the first callbacks have had to be delivered. */
SCENARIO(streams_then_finishes)
{
    for (; !calls; usleep(2000))
        subscribe(NULL);
    CL(clFinish(a));
}

/* Nothing waits for the first callback. */
SCENARIO(awaits_second_callback)
{
    static atomic_int ignored;
    CL(clSetEventCallback(marker(b, NULL), CL_COMPLETE, count_call, &ignored));
    subscribe(NULL);
    await_semaphore(NULL);
    CL(clFinish(b));
}

SCENARIO(delayed_until_flush)
{
    subscribe(NULL);
    AWAIT(fetched);
    usleep(50000);
    EXPECT(!calls);
    flush(a);
    await_semaphore(NULL);
}

SCENARIO(awaits_many_callbacks)
{
    for (int left = atoi(arguments[0]); left > 0; left--) {
        subscribe(NULL);
        await_semaphore(NULL);
    }
}

SCENARIO(forks_with_callback_pending)
{
    subscribe(NULL);
    AWAIT(fetched);
    int status;
    if (!fork())
        exit(0);
    EXPECT(wait(&status) > 0 && status == 0);
    CL(clFinish(a));
    AWAIT(calls);
}
