/* fork, while the library has threads and work. */
#include <pthread.h>
#include <sys/wait.h>

#include "work.h"

#define STATUS 7

static void in_child(void (*body)(void))
{
    pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0) {
        body();
        _exit(STATUS);
    }
    int status;
    EXPECT(waitpid(child, &status, 0) == child);
    EXPECT(WIFEXITED(status) && WEXITSTATUS(status) == STATUS);
}

static void run_shell(void)
{
    execl("/bin/sh", "sh", "-c", "exit 7", (char *)NULL);
    _exit(1);
}

static void run_exit_handlers(void)
{
    exit(STATUS);
}

/* fork exec|exit. The parent's work is pending at the fork, and must not be lost. */
int case_fork(void)
{
    set_up();
    for (cl_uint round = 1; round <= 4; round++) {
        cl_event event;
        add(first, NULL, &event);
        in_child(strcmp(arguments[0], "exec") == 0 ? run_shell : run_exit_handlers);
        EXPECT((round % 2 ? spin_on_counter(first) : read_counter(second, event)) == round);
    }
    return 0;
}

/* A flush in progress stands for a driver's lock, which nobody would unlock here. */
static void use_own_timer(void)
{
    EXPECT(!timer_is_held);
    add(first, NULL, NULL);
    EXPECT(spin_on_counter(first) == 2);
    exit(STATUS);
}

int case_fork_during_flush(void)
{
    set_up();
    hold_timer(200);
    in_child(use_own_timer);
    EXPECT(spin_on_counter(first) == 1);
    return 0;
}

/* Mesa's exit handler joins the parent's threads in a child too. That crashes once their stacks,
 * with the library's, overflow glibc's cache of 40 MB. */
int case_timer_stack(void)
{
    set_up();
    hold_timer(0);
    EXPECT(timer_stack_size <= (size_t)(2048 + 64) << 10); /* with thread-local data */
    return 0;
}

static atomic_bool forking = true;

static void *keep_working(void *unused)
{
    while (forking) {
        cl_event event;
        add(first, NULL, &event);
        read_counter(second, event);
        CL(clReleaseEvent(event));
    }
    return unused;
}

/* The child's exit needs the library's lock, which the other thread takes all the time. */
int case_fork_beside_threads(void)
{
    set_up();
    pthread_t thread;
    pthread_create(&thread, NULL, keep_working, NULL);
    for (int i = 0; i < 100; i++)
        in_child(run_exit_handlers);
    forking = false;
    pthread_join(thread, NULL);
    return 0;
}

static cl_uint added;

static void read_all(void)
{
    EXPECT(read_counter(first, NULL) == added);
}

/* Clover works in a child. The pauses move the fork across the timer's flush. */
int case_read_in_child(void)
{
    set_up();
    for (unsigned round = 0; round < 64; round++) {
        for (int i = 0; i < 20; i++, added++)
            add(first, NULL, NULL);
        usleep(round * 40);
        in_child(read_all);
    }
    read_all();
    return 0;
}
