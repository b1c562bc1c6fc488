/* Passes the hang reports of the run's processes on to the launcher's stderr. */
#include "hangs/relay.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launcher.h"
#include "log/log.h"

static char *path;
static FILE *file;

/* As with the tally, a process that has changed its user must be able to append. */
void relay_open(void)
{
    const char *list = getenv(TALLY_VARIABLE), *last = list ? strrchr(list, ':') : NULL;
    if (!list)
        return;
    path = formatted("%s" RELAY_SUFFIX, last ? last + 1 : list);
    int first = open(path, O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (first < 0)
        return;
    int fd = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(first);
    if (fchmod(fd, 0622) != 0 || !(file = fdopen(fd, "r")))
        unlink(path);
}

static void pass_on(char *record)
{
    uintmax_t device = strtoumax(record, &record, 10), inode = strtoumax(record, &record, 10);
    struct stat own;
    if (*record != ' ' || !stderr_is_a_log() || fstat(STDERR_FILENO, &own) != 0)
        return;
    if (own.st_dev != device || own.st_ino != inode) /* Otherwise the report is there already. */
        log_write_to(STDERR_FILENO, record + 1, strlen(record + 1));
}

/* A record that has no null byte yet is still being written, and is read again the next time. */
void relay_pass_on(void)
{
    char *record = NULL;
    size_t size = 0;
    for (ssize_t length; file && (length = getdelim(&record, &size, '\0', file)) > 0;) {
        if (record[length - 1] != '\0') {
            fseek(file, -length, SEEK_CUR);
            break;
        }
        pass_on(record);
    }
    free(record);
    if (file)
        clearerr(file);
}

void relay_close(void)
{
    if (file)
        unlink(path);
    relay_pass_on();
}
