#include "findings/tally.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#define HEAD "%c\t%" PRIx64 "\t%" PRIu64

static bool append_to(const char *path, const char *record)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NOFOLLOW | O_NONBLOCK);
    int error = fd < 0 ? errno : write_quietly(fd, record, strlen(record) + 1);
    if (fd >= 0)
        close(fd);
    if (error && error != ENOENT)
        log_warn_once("the launcher's summary will lack this process: cannot write to %s: %s", path,
                      strerror(error));
    return !error;
}

static bool append(const char *record)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    bool delivered = false;
    for (const char *rest = options.tally; rest && *rest; rest += strspn(rest, ":")) {
        char path[PATH_MAX];
        size_t length = strcspn(rest, ":");
        snprintf(path, sizeof path, "%.*s", (int)length, rest);
        delivered |= append_to(path, record);
        rest += length;
    }
    return delivered;
}

bool tally_add(enum tally_kind kind, uint64_t fingerprint, uint64_t number)
{
    char record[64];
    snprintf(record, sizeof record, HEAD, kind, fingerprint, number);
    return append(record);
}

bool tally_add_finding(const char *id, uint64_t fingerprint, const struct message *message)
{
    const char *program = program_invocation_short_name;
    char *record;
    if (!options.tally || asprintf(&record, HEAD "\t%s\t%.*s\t%s\t%s", TALLY_FINDING, fingerprint,
                                   (uint64_t)1, id, (int)strcspn(program, "\t"), program,
                                   message->text.data + message->prefix, message->json.data) < 0)
        return false;
    bool delivered = append(record);
    free(record);
    return delivered;
}
