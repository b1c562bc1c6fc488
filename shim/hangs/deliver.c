/* A test runner shows what it has captured of stderr only when the test ends, which a stuck one
 * never does. So a report also goes to a launcher that waits, or else to the original stderr. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hangs/relay.h"
#include "hangs/report.h"

static bool append_for_launcher(const char *tally, size_t length, const char *record)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s" RELAY_SUFFIX, (int)length, tally);
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return false;
    int error = write_quietly(fd, record, strlen(record) + 1);
    close(fd);
    return !error;
}

static bool send_to_launchers(const char *text)
{
    struct stat log = {0};
    if (options.log_file)
        stat(options.log_file, &log);
    else if (stderr_is_a_log())
        fstat(STDERR_FILENO, &log);
    char *record;
    if (asprintf(&record, RELAY_HEAD "%s", (uintmax_t)log.st_dev, (uintmax_t)log.st_ino, text) < 0)
        return false;
    bool sent = false;
    for (const char *rest = options.tally; *rest; rest += strspn(rest, ":")) {
        size_t length = strcspn(rest, ":");
        sent |= append_for_launcher(rest, length, record);
        rest += length;
    }
    free(record);
    return sent;
}

void hang_send(struct message *message)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    if (message_end(message)) {
        const struct buffer *sent =
            options.log_format == FORMAT_JSON ? &message->json : &message->text;
        message_write(message);
        int original = -1;
        if (!(options.tally && send_to_launchers(sent->data)) && !options.log_file)
            original = stderr_behind_capture();
        if (original >= 0)
            log_write_to(original, sent->data, sent->size);
    }
    message_free(message);
}
