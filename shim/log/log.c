/* Delivers a message to the log file or stderr without disturbing the program. */
#include "log/log.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log/variables.h"

#define READER_PATIENCE_MS 500

static atomic_bool file_failed;

/* The variables are read now, because the program may change them. An unset one reads as empty. */
static void expand_variables(void)
{
    char path[PATH_MAX], name[256];
    size_t length = 0;
    for (const char *c = options.log_file; *c && length < sizeof path;) {
        int used = 0;
        if (sscanf(c, "%%q{%255[^}]}%n", name, &used) == 1 && used && *c == '%') {
            const char *value = secure_getenv(name);
            length +=
                (size_t)snprintf(path + length, sizeof path - length, "%s", value ? value : "");
            c += used;
        } else {
            path[length++] = *c++;
        }
    }

    free((char *)options.log_file);

    /* A name that was cut short is left too long to open, which gets its warning. */
    options.log_file = length ? absolute_path(path, length < PATH_MAX ? length : PATH_MAX) : NULL;
}

void log_start(void)
{
    stderr_start();
    if (options.log_file && strstr(options.log_file, "%q{"))
        expand_variables();
}

/* A broken pipe or a file size limit raises a signal that would end the
 * program, so that signal is blocked and consumed. */
int write_quietly(int fd, const char *data, size_t size)
{
    sigset_t signals, mask, pending;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &mask);
    sigpending(&pending);

    int error = 0;
    while (size && !error) {
        ssize_t written = write(fd, data, size);
        if (written >= 0) {
            data += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            error = errno;
        }
    }

    int raised = error == EPIPE ? SIGPIPE : error == EFBIG ? SIGXFSZ : 0;
    if (raised && !sigismember(&pending, raised)) {
        sigemptyset(&signals);
        sigaddset(&signals, raised);
        sigtimedwait(&signals, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return error;
}

/* A reader that has once made no room in time is not waited for again, until it has made some. */
static bool has_room(int fd)
{
    static atomic_bool stalled;
    uint64_t deadline = now_ms() + (stalled ? 0 : READER_PATIENCE_MS), now;
    int ready;
    do {
        now = now_ms();
        ready =
            poll(&(struct pollfd){fd, POLLOUT, 0}, 1, now < deadline ? (int)(deadline - now) : 0);
    } while (ready < 0 && errno == EINTR);
    stalled = ready == 0;
    return ready != 0;
}

/* A pipe, socket or terminal that nobody reads must not hold the program up, so what does not fit
 * is dropped. Where poll sees room in a pipe, a write of PIPE_BUF bytes does not block. */
int log_write_to(int fd, const char *data, size_t size)
{
    struct stat file;
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode))
        return write_quietly(fd, data, size);
    int error = 0;
    for (size_t at = 0; at < size && !error && has_room(fd); at += PIPE_BUF)
        error = write_quietly(fd, data + at, size - at < PIPE_BUF ? size - at : PIPE_BUF);
    return error;
}

/* The file is opened for each message: a descriptor that we kept could be closed and reused by
 * the program, and %p changes at a fork. */
static int append_to_file(const char *data, size_t size)
{
    char path[PATH_MAX];
    size_t length = 0;
    for (const char *c = options.log_file; *c; c++) {
        if (length + 16 > sizeof path)
            return ENAMETOOLONG;
        if (c[0] == '%' && c[1] == 'p') {
            length += (size_t)sprintf(path + length, "%d", getpid());
            c++;
        } else {
            path[length++] = *c;
        }
    }
    path[length] = '\0';

    /* Without O_NONBLOCK, a FIFO that nobody reads would hang the program. */
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
    if (fd < 0)
        return errno;
    fcntl(fd, F_SETFL, O_APPEND);
    int error = log_write_to(fd, data, size);
    close(fd);
    return error;
}

void log_write(const char *data, size_t size)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    bool written = false;
    if (options.log_file && !file_failed) {
        int error = append_to_file(data, size);
        written = !error;
        if (error && !atomic_exchange(&file_failed, true))
            log_warn("cannot write to %s: %s; using stderr", options.log_file, strerror(error));
    }
    if (!written && stderr_is_a_log())
        log_write_to(STDERR_FILENO, data, size);
}
