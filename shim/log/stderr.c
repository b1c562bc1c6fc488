/* Tells a redirected stderr from a file of the program's that happens to be descriptor 2.
 *
 * A program that closed stderr gets that number for the next file that it opens, and a message
 * would damage its data. The kernel does not record whether open or dup2 made a descriptor, so a
 * preload watches for dup2. A layer cannot, and goes by the traces that a redirection leaves. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "log/log.h"

#define DESCRIPTORS_SEARCHED 256

static struct stat first;
static pid_t first_process;
static _Atomic uint64_t redirected[2]; /* by that process, and by a child */

/* Neither an inherited descriptor nor one from dup2 has this flag. Python's files all do. */
static bool closes_on_exec(void)
{
    return fcntl(STDERR_FILENO, F_GETFD) & FD_CLOEXEC;
}

void stderr_start(void)
{
    first_process = getpid();
    if (!closes_on_exec())
        fstat(STDERR_FILENO, &first);
}

static bool is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool stream_was_reopened(void)
{
#ifdef __GLIBC__
    /* glibc sets this flag, _IO_TIED_PUT_GET, on every stream but the three that it starts with. */
    return stderr && stderr->_fileno == STDERR_FILENO && stderr->_flags & 0x400;
#else
    return false;
#endif
}

/* After dup2, its source is often still open, or a copy of the old stderr is kept to restore. */
static bool dup2_left_a_trace(const struct stat *now)
{
    for (int fd = 0; fd < DESCRIPTORS_SEARCHED; fd++) {
        struct stat other;
        if (fd == STDERR_FILENO || fstat(fd, &other) != 0)
            continue;
        if (is_same(&other, now) ? fcntl(fd, F_GETFL) == fcntl(STDERR_FILENO, F_GETFL)
                                 : fd > STDERR_FILENO && is_same(&other, &first))
            return true;
    }
    return false;
}

static uint64_t identity(const struct stat *file)
{
    return (uint64_t)file->st_dev << 40 ^ file->st_ino;
}

/* A child of vfork shares this memory, so it must not overwrite what its parent noted. */
void stderr_redirected(void)
{
    KEEP_ERRNO;
    struct stat now;
    if (fstat(STDERR_FILENO, &now) == 0)
        redirected[first_process && getpid() != first_process] = identity(&now);
}

bool stderr_is_a_log(void)
{
    struct stat now;
    if (fstat(STDERR_FILENO, &now) != 0)
        return false;
    if (is_same(&now, &first) || stream_was_reopened() || identity(&now) == redirected[0] ||
        identity(&now) == redirected[1])
        return true;
    return !closes_on_exec() &&
           (isatty(STDERR_FILENO) || S_ISFIFO(now.st_mode) ||
            fcntl(STDERR_FILENO, F_GETFL) & O_APPEND || dup2_left_a_trace(&now));
}

int stderr_behind_capture(void)
{
    struct stat now, other;
    if (fstat(STDERR_FILENO, &now) != 0 || !S_ISREG(now.st_mode) || now.st_nlink ||
        is_same(&now, &first))
        return -1;
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS_SEARCHED; fd++)
        if (fstat(fd, &other) == 0 && is_same(&other, &first) &&
            (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
            return fd;
    return -1;
}
