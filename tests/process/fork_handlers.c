/* The program's own fork handlers. The arguments are "before" or "after", for where they stand
 * beside the library's, and "prepare", "parent" or "child". */
#include <sys/mman.h>
#include <sys/wait.h>

#include "support/stage.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void (*early_handler)(void);
static atomic_int handled;

#define EARLY(phase)                                                                               \
    static void early_##phase(void)                                                                \
    {                                                                                              \
        if (early_handler && strcmp(arguments[1], #phase) == 0)                                    \
            early_handler();                                                                       \
    }
EARLY(prepare)
EARLY(parent)
EARLY(child)

/* The library registers its handlers at the first OpenCL call. */
__attribute__((constructor)) static void register_early(void)
{
    pthread_atfork(early_prepare, early_parent, early_child);
}

static bool phase_is(const char *phase)
{
    return strcmp(arguments[1], phase) == 0;
}

static void fork_with(void (*handler)(void))
{
    if (strcmp(arguments[0], "before") == 0)
        early_handler = handler;
    else
        pthread_atfork(phase_is("prepare") ? handler : NULL, phase_is("parent") ? handler : NULL,
                       phase_is("child") ? handler : NULL);
    pid_t child = fork();
    if (!child) {
        _exit(handled == !phase_is("parent") ? 0 : 1);
    }
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    EXPECT(handled == !phase_is("child"));
}

static void wait_across_queues(void)
{
    fetch_now(b, step(a, NULL));
    stage_check();
    handled++;
}

SCENARIO(fork_handler_waits)
{
    step(a, NULL);
    fork_with(wait_across_queues);
    fetch_now(a, NULL);
}

static void spin(void)
{
    fetch(a, step(a, NULL));
    AWAIT(fetched == expected);
    CL(clFinish(a));
    handled++;
}

SCENARIO(fork_handler_spins)
{
    fork_with(spin);
}

static atomic_bool holding, wanted;

static void *call_under_mutex(void *unused)
{
    pthread_mutex_lock(&mutex);
    holding = true;
    while (!wanted)
        usleep(200);
    fetch_now(b, step(a, NULL));
    pthread_mutex_unlock(&mutex);
    return unused;
}

static pthread_t holder;

static void take_mutex(void)
{
    wanted = true;
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
    pthread_join(holder, NULL);
    handled++;
}

SCENARIO(fork_handler_takes_mutex)
{
    holder = spawn(call_under_mutex, NULL);
    while (!holding)
        usleep(200);
    fork_with(take_mutex);
}

static atomic_bool in_finish;

/* The thread is held before the driver has looked at the queue, so the child's copy is sound. */
static void hold_finish(const struct sim_call *call, void *unused)
{
    if (!unused && strcmp(call->name, "clFinish") == 0 && !atomic_exchange(&in_finish, true))
        while (!wanted)
            usleep(200);
}

static void *finish(void *queue)
{
    CL(clFinish(queue));
    return NULL;
}

SCENARIO(fork_beside_finish)
{
    sim->set_hook(hold_finish, NULL);
    pthread_t finisher = spawn(finish, a);
    while (!in_finish)
        usleep(200);
    pid_t child = fork();
    if (!child) {
        fetch_now(b, step(a, NULL));
        stage_check();
        _exit(0);
    }
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    wanted = true;
    pthread_join(finisher, NULL);
    fetch_now(a, NULL);
}

/* Many pages make a fork slow enough for the library's own threads to wake in the middle of it. */
SCENARIO(fork_slowly)
{
    size_t size = 128 << 20;
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    EXPECT(pages != MAP_FAILED);
    madvise(pages, size, MADV_NOHUGEPAGE);
    memset(pages, 1, size);
    for (int i = 0; i < 400; i++) {
        CL(clFinish(a));
        pid_t child = fork();
        if (!child) {
            fetch_now(b, step(a, NULL));
            stage_check();
            _exit(0);
        }
        int status;
        EXPECT(waitpid(child, &status, 0) == child && status == 0);
    }
    fetch_now(a, NULL);
}
