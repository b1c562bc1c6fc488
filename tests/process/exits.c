/* Ways for a process to end while it has work that it never flushed. */
#include <err.h>
#include <pthread.h>
#include <signal.h>

#include "work.h"

#define STATUS 7

static pthread_t main_thread;

static void *call_exit(void *join_main)
{
    if (join_main)
        pthread_join(main_thread, NULL);
    puts("done");
    exit(STATUS);
}

/* libc's own call of exit cannot be interposed. */
static void *call_errx(void *unused)
{
    (void)unused;
    puts("done");
    errx(STATUS, "giving up");
}

static void exit_on_signal(int number)
{
    (void)number;
    call_exit(NULL);
}

/* Returns only if the way is to return from main. */
static int leave(const char *way)
{
    pthread_t thread;
    main_thread = pthread_self();
    if (strcmp(way, "exit") == 0) {
        call_exit(NULL);
    } else if (strcmp(way, "signal") == 0) {
        sigaction(SIGTERM, &(struct sigaction){.sa_handler = exit_on_signal}, NULL);
        raise(SIGTERM);
    } else if (strcmp(way, "thread_exit") == 0 || strcmp(way, "thread_errx") == 0) {
        pthread_create(&thread, NULL, strstr(way, "errx") ? call_errx : call_exit, NULL);
        pthread_join(thread, NULL);
    } else if (strcmp(way, "pthread_exit_then_exit") == 0) {
        pthread_create(&thread, NULL, call_exit, &main_thread);
        pthread_exit(NULL);
    } else if (strcmp(way, "pthread_exit") == 0) {
        puts("done");
        pthread_exit(NULL);
    }
    EXPECT(strcmp(way, "return") == 0);
    return STATUS;
}

static void slow_handler(void)
{
    nap(150);
}

/* exit WAY WORK [MS]. With MS, it leaves that long after the timer has started the work. The kernel
 * has not run before, so Rusticl is then compiling it. */
int case_exit(void)
{
    static volatile cl_uint landed = 1;
    atexit(slow_handler); /* registered first, so it runs after the driver's */
    set_up();
    send_counter(first, &landed);
    add(first, NULL, NULL);
    if (strcmp(arguments[1], "gated") == 0)
        add(first, new_gate(), NULL);
    if (arguments[2]) {
        AWAIT(!landed || !preloaded());
        nap(strtol(arguments[2], NULL, 10));
    }
    return leave(arguments[0]);
}

/* Stands for a driver's handler, which frees what a flush would use. */
static void tear_down(void)
{
    EXPECT(!timer_is_held);
    unsigned flushes = sim->flushes(second);
    add(second, NULL, NULL);
    nap(100);
    EXPECT(sim->flushes(second) == flushes);
}

/* exit_during_flush WAY */
int case_exit_during_flush(void)
{
    set_up();
    hold_timer(200);
    atexit(tear_down);
    return leave(arguments[0]);
}

static void last_tour(void)
{
    tour(false);
    puts("toured");
}

int case_work_at_exit(void)
{
    set_up();
    atexit(last_tour);
    return 0;
}

static void *outlive(void *unused)
{
    pthread_join(main_thread, NULL);
    add(first, NULL, NULL);
    EXPECT(spin_on_counter(first) == 1);
    puts("done");
    return unused;
}

/* The end of the main thread is not the end of the process, so the timer must go on. */
int case_outlive_main(void)
{
    set_up();
    pthread_t thread;
    main_thread = pthread_self();
    pthread_create(&thread, NULL, outlive, NULL);
    pthread_exit(NULL);
}
