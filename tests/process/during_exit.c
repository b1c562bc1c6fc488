/* Work during exit, and an exit from inside the driver. */
#include <signal.h>
#include <time.h>

#include "support/stage.h"

static pthread_t worker;
static atomic_bool exiting, polling;

static void join_worker(void)
{
    exiting = true;
    pthread_join(worker, NULL);
    stage_check();
    puts("right");
}

static void spin(void)
{
    fetch(b, step(a, NULL));
    AWAIT(fetched == expected);
}

static void *spin_once_exiting(void *unused)
{
    while (!exiting)
        usleep(200);
    spin();
    return unused;
}

SCENARIO(thread_spins_during_exit)
{
    worker = spawn(spin_once_exiting, NULL);
    atexit(join_worker);
    exit(0);
}

static void spin_and_say(void)
{
    spin();
    puts("right");
}

SCENARIO(exit_handler_spins)
{
    atexit(spin_and_say);
    exit(0);
}

/* Only a late flush cures this, and exit begins while that is being put off. */
static cl_event fetch_past_gate(void)
{
    cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    marker(queue, new_gate());
    return fetch(queue, step(queue, NULL));
}

static void *poll_past_gate(void *given)
{
    cl_event done = given ? given : fetch_past_gate();
    status_of(done);
    polling = true;
    poll_status(done);
    return NULL;
}

static void exit_beside_poller(cl_event done)
{
    worker = spawn(poll_past_gate, done);
    while (!polling)
        usleep(200);
    atexit(join_worker);
    exit(0);
}

SCENARIO(exit_before_late_flush)
{
    exit_beside_poller(NULL);
}

SCENARIO(exit_before_late_flush_of_own_work)
{
    exit_beside_poller(fetch_past_gate());
}

static atomic_int sleeps;

/* The library's waits at exit, which only a deadline would end. */
int nanosleep(const struct timespec *length, struct timespec *left)
{
    sleeps += exiting && pthread_equal(pthread_self(), worker);
    return clock_nanosleep(CLOCK_MONOTONIC, 0, length, left) ? -1 : 0;
}

static void say_if_prompt(void)
{
    printf(sleeps ? "slept %d times\n" : "right\n", sleeps);
    _exit(0);
}

static void CL_CALLBACK exit_now(cl_event event, cl_int status, void *unused)
{
    EXPECT(event && status == CL_COMPLETE && !unused);
    while (!polling)
        usleep(200);
    worker = pthread_self();
    exiting = true;
    atexit(say_if_prompt);
    exit(0);
}

/* The callback holds up the driver's thread, so nothing later on its queue can complete. */
SCENARIO(callback_exits)
{
    CL(clSetEventCallback(step(a, NULL), CL_COMPLETE, exit_now, NULL));
    status_of(marker(a, NULL));
    flush(a);
    polling = true;
    for (;;)
        pause();
}

static void on_abort(int number)
{
    static const char text[] = "handled\n";
    _exit(number == SIGABRT && write(STDOUT_FILENO, text, sizeof text - 1) > 0 ? 3 : 1);
}

SCENARIO(hang_with_abort_handler)
{
    sigaction(SIGABRT, &(struct sigaction){.sa_handler = on_abort}, NULL);
    fetch_now(a, new_gate());
}
