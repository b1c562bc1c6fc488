#include "findings/standstill.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "findings/grace.h"
#include "model/gate.h"

#define MOST_LISTED 64
#define TASKS "/proc/self/task"

/* As in <linux/futex.h>, which musl-gcc cannot include. */
enum { FUTEX_WAIT = 0, FUTEX_WAIT_BITSET = 9, FUTEX_CMD_MASK = 127, FUTEX_PRIVATE_FLAG = 128 };

struct survey {
    uint64_t ms;
    uint64_t hash; /* of each thread and the times that it has slept; 0 if one is not blocked */
    bool timed, stalled, user_is_in_call, may_give_up;
    unsigned exempt_count, user_count;
    pid_t exempt[MOST_LISTED];
    pid_t users[MOST_LISTED]; /* the threads that enqueue or wait */
    pid_t calling_back;       /* a thread of ours that is running one of the program's callbacks */
};

static struct survey latest;
static uint64_t unchanged_since_ms;
static enum { IDLE, SURVEYING, OVERTAKEN } state;

static bool read_task_file(long id, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, TASKS "/%ld/%s", id, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        close(fd);
    return length > 0;
}

/* Another process may end a wait on a shared futex. pthread_join uses one too, but that holds the
 * id of a thread. */
static bool is_blocked(long id, bool *timed)
{
    char text[256], *field;
    read_task_file(id, "syscall", text, sizeof text);
    if (strtol(text, &field, 10) != SYS_futex)
        return false;
    unsigned long arguments[4];
    for (size_t i = 0; i < COUNT(arguments); i++)
        arguments[i] = strtoul(field, &field, 16);
    unsigned long operation = arguments[1] & FUTEX_CMD_MASK;
    *timed |= arguments[3] != 0;
    return (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
           (arguments[1] & FUTEX_PRIVATE_FLAG ||
            read_task_file((long)arguments[2], "comm", text, sizeof text));
}

/* Returns false if the thread is the program's, and is not blocked. */
static bool add_thread(struct survey *survey, long id)
{
    for (unsigned i = 0; i < survey->exempt_count; i++)
        if (survey->exempt[i] == id)
            return true;
    char status[4096];
    read_task_file(id, "status", status, sizeof status);
    bool is_ours = strstr(status, "Name:\tclautoflush-") && id != getpid();
    if ((is_ours && id != survey->calling_back) || strstr(status, "State:\tZ"))
        return true;
    const char *sleeps = strstr(status, "\nvoluntary_ctxt_switches:");
    if (!sleeps || !is_blocked(id, &survey->timed))
        return false;
    survey->hash = hash_text(hash_bytes(survey->hash, &id, sizeof id), sleeps);
    return true;
}

static void read_threads(struct survey *survey)
{
    DIR *tasks = opendir(TASKS);
    bool blocked = tasks;
    survey->hash = HASH_START;
    for (const struct dirent *task; blocked && (task = readdir(tasks));)
        blocked = *task->d_name == '.' || add_thread(survey, strtol(task->d_name, NULL, 10));
    if (tasks)
        closedir(tasks);
    if (!blocked)
        survey->hash = 0;
}

/* A timeout inside an OpenCL call is the driver's, which does not give up. */
static bool users_may_give_up(const struct survey *survey)
{
    if (survey->user_is_in_call)
        return false;
    bool timed = false;
    for (unsigned i = 0; i < survey->user_count; i++)
        if (!is_blocked(survey->users[i], &timed))
            return false;
    return timed;
}

/* Such a thread cannot go on by itself, even if its driver wakes it to look, as pocl does. */
static bool waits_for_user_event(const struct thread *thread)
{
    for (unsigned i = 0; thread->wait.waiting && i < thread->wait.count; i++)
        if (need_is_gated(&thread->wait.needs[i]) &&
            (thread->wait.needs[i].user || !gate_may_be_overtaken(thread->wait.needs[i].queue)))
            return true;
    return false;
}

static void list_threads(struct survey *survey)
{
    for (const struct thread *thread = threads; thread; thread = thread->next) {
        const struct callback *callback = PEEK(thread->callback);
        if (callback && callback_audit(callback)->is_on_our_thread)
            survey->calling_back = thread->id;
        bool stalled = audit_of(thread)->stalled_until_ms > survey->ms;
        survey->stalled |= stalled;
        if ((stalled || (!callback && waits_for_user_event(thread))) &&
            survey->exempt_count < MOST_LISTED)
            survey->exempt[survey->exempt_count++] = thread->id;
        if (audit_of(thread)->activity.has_clock && survey->user_count < MOST_LISTED) {
            survey->users[survey->user_count++] = thread->id;
            survey->user_is_in_call |= PEEK(thread->call) != NULL;
        }
    }
}

/* The threads are read one by one, so only two surveys that agree show them all blocked at once. */
static void make_survey(UNUSED struct job *job)
{
    struct survey survey = {.ms = now_ms()};
    lock();
    list_threads(&survey);
    unlock();
    read_threads(&survey);
    survey.may_give_up = users_may_give_up(&survey);
    lock();
    if (state == SURVEYING) {
        if (!survey.hash || survey.hash != latest.hash)
            unchanged_since_ms = survey.ms;
        latest = survey;
    }
    state = IDLE;
    unlock();
}

struct standstill standstill_since(uint64_t since_ms)
{
    static struct job job = {.run = make_survey};
    if (state == IDLE && now_ms() - latest.ms >= grace_look_ms()) {
        state = SURVEYING;
        lock_defer(&job);
    }
    if (latest.ms <= since_ms)
        return (struct standstill){0};
    return (struct standstill){latest.ms - unchanged_since_ms, latest.timed, latest.stalled,
                               latest.may_give_up};
}

void standstill_forget(void)
{
    latest.hash = latest.ms = 0;
    if (state == SURVEYING)
        state = OVERTAKEN;
}

void standstill_after_fork(void)
{
    state = IDLE;
    standstill_forget();
}
