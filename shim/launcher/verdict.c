/* Collects the findings of every process of the run, and words the merged summary. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "findings/tally.h"
#include "launcher.h"
#include "os/table.h"

/* What the run has to say about one fingerprint. The texts are those of the first process. */
struct entry {
    uint64_t fingerprint, count;
    unsigned processes;
    bool suppressed;
    char *id, *program, *text, *json;
    UT_hash_handle hh;
};

static char *folder, *path;
static FILE *file;

static struct {
    struct entry *entries;
    unsigned findings, suppressed, opencl_processes;
    long unresolved;
    bool enqueued;
} run;

/* A process that has changed its user can still append, since it knows the file's random name.
 * Nobody else can list the folder to learn it. */
static bool create_in(const char *parent)
{
    if (!parent || *parent != '/' || strchr(parent, ':'))
        return false;
    folder = formatted("%s/clautoflush-XXXXXX", parent);
    if (!mkdtemp(folder))
        return false;
    path = formatted("%s/XXXXXX", folder);
    int first = mkstemp(path), fd = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(first);
    if (fchmod(fd, 0622) == 0 && chmod(folder, 0711) == 0 && (file = fdopen(fd, "r")))
        return true;
    unlink(path);
    rmdir(folder);
    return false;
}

/* /tmp comes first because TMPDIR is often closed to other users. */
void verdict_prepare(void)
{
    if (!create_in("/tmp") && !create_in(getenv("TMPDIR")) && !create_in("/dev/shm"))
        fail(LAUNCHER_FAILED, "cannot make a file for the findings in /tmp, $TMPDIR or /dev/shm");
    char *list = options.tally ? formatted("%s:%s", options.tally, path) : formatted("%s", path);
    set_variable(TALLY_VARIABLE, list);
    free(list);
}

static struct entry *entry_for(uint64_t fingerprint)
{
    struct entry *entry;
    HASH_FIND(hh, run.entries, &fingerprint, sizeof fingerprint, entry);
    if (!entry && (entry = calloc(1, sizeof *entry))) {
        entry->fingerprint = fingerprint;
        HASH_ADD(hh, run.entries, fingerprint, sizeof fingerprint, entry);
    }
    if (!entry || !HASH_ADDED(entry))
        fail(LAUNCHER_FAILED, "out of memory");
    return entry;
}

/* Takes the next field, without a line break at its end. */
static char *take_field(char **rest)
{
    const char *field = *rest ? strsep(rest, "\t") : "";
    size_t length = strlen(field);
    return formatted("%.*s", (int)(length - (length && field[length - 1] == '\n')), field);
}

static void take_record(char *record)
{
    char *rest = record + 1;
    uint64_t fingerprint = strtoull(rest, &rest, 16), number = strtoull(rest, &rest, 10);
    run.opencl_processes += *record == TALLY_USES_OPENCL;
    run.enqueued |= *record == TALLY_ENQUEUES;
    run.unresolved += (*record == TALLY_RESOLVING) - (*record == TALLY_RESOLVED);
    struct entry *entry = entry_for(fingerprint);
    entry->count += number;
    if (*record == TALLY_SUPPRESSED && !entry->suppressed) {
        entry->suppressed = true;
        run.suppressed++;
    }
    if (*record == TALLY_FINDING && entry->processes++ == 0) {
        run.findings++;
        rest += *rest == '\t';
        entry->id = take_field(&rest);
        entry->program = take_field(&rest);
        entry->text = take_field(&rest);
        entry->json = take_field(&rest);
    }
}

/* A daemon may still be writing, so a record without its final null byte is left out. */
static void read_records(void)
{
    char *record = NULL;
    size_t size = 0;
    for (ssize_t length; (length = getdelim(&record, &size, '\0', file)) > 0;)
        if (length > 1 && record[length - 1] == '\0')
            take_record(record);
    free(record);
}

static const char *plural(uint64_t count, const char *ending)
{
    return count == 1 ? "" : ending;
}

static void put_entry(struct message *message, const struct entry *entry)
{
    message_line(message, "  %" PRIu64 " x in %s", entry->count, entry->program);
    if (entry->processes > 1)
        message_text(message, " and %u other process%s", entry->processes - 1,
                     plural(entry->processes - 1, "es"));
    for (const char *line = entry->text; *line; line += strspn(line, "\n")) {
        int length = (int)strcspn(line, "\n");
        if (line == entry->text)
            message_text(message, ": %.*s", length, line);
        else
            message_line(message, "  %.*s", length, line);
        line += length;
    }

    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, entry->fingerprint);
    message_open(message, NULL, '{');
    message_string(message, "id", entry->id);
    message_string(message, "fingerprint", fingerprint);
    message_number(message, "count", entry->count);
    message_number(message, "processes", entry->processes);
    message_json(message, "finding", *entry->json ? entry->json : "{}");
    message_close(message, '}');
}

/* In JSON it has a type of its own, so that nobody adds it to the summaries of the processes. */
static void send_summary(bool lacks_opencl)
{
    struct message message;
    if (!message_begin(&message, options.log_format == FORMAT_JSON ? "run" : "summary"))
        return;
    message_text(&message, "%u finding%s", run.findings, plural(run.findings, "s"));
    if (run.suppressed)
        message_text(&message, ", %u suppressed", run.suppressed);
    message_text(&message, " in the whole run; %u process%s used OpenCL", run.opencl_processes,
                 plural(run.opencl_processes, "es"));
    message_number(&message, "findings", run.findings);
    message_number(&message, "suppressed", run.suppressed);
    message_number(&message, "unresolved", (uint64_t)(run.unresolved > 0 ? run.unresolved : 0));
    message_number(&message, "opencl_processes", run.opencl_processes);
    message_boolean(&message, "enqueued", run.enqueued);
    message_open(&message, "counts", '[');
    for (const struct entry *entry = run.entries; entry; entry = entry->hh.next)
        if (entry->processes)
            put_entry(&message, entry);
    message_close(&message, ']');

    if (run.unresolved > 0)
        message_line(&message,
                     "  A process had a finding, but ended before it could name the lines.");
    if (lacks_opencl && run.opencl_processes) {
        message_line(&message,
                     "  --require-opencl: no command was enqueued, so nothing was checked.");
        message_line(
            &message,
            "  The tests may have been skipped, perhaps for lack of a driver or a device.");
    } else if (lacks_opencl) {
        message_line(&message, "  --require-opencl: no process was seen to use OpenCL, so nothing "
                               "was checked.");
        message_line(&message, "  The tests may have been skipped, or have run without LD_PRELOAD "
                               "and the CLAUTOFLUSH_ variables.");
    }
    message_send(&message);
}

bool verdict_give(bool require_opencl)
{
    unlink(path);
    rmdir(folder);
    read_records();
    bool lacks_opencl = require_opencl && !run.enqueued;
    bool failed = lacks_opencl || (options.error_exitcode && (run.findings || run.unresolved > 0));
    if (options.log >= (failed || run.findings || run.suppressed ? LOG_WARN : LOG_INFO))
        send_summary(lacks_opencl);

    /* Whoever reads the output of a failed run must see why, even if the log is in a file. */
    if (failed && options.log_file && options.log >= LOG_WARN) {
        options.log_file = NULL;
        options.log_format = FORMAT_TEXT;
        send_summary(lacks_opencl);
    }
    return failed;
}
