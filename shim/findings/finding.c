/* Counts the findings, has each pair of lines reported once, and words the summary. */
#include "findings/finding.h"

#include <inttypes.h>
#include <stdlib.h>

#include "findings/report.h"
#include "findings/suppress.h"
#include "findings/tally.h"
#include "observers/observers.h"
#include "os/lock.h"
#include "os/memory.h"
#include "os/table.h"

#define PATIENCE_MS 5000

/* A pair of lines. The list only grows, so the summary reads it without the lock. */
struct fault {
    const struct finding *finding; /* the first that was seen */
    uint64_t fingerprint;
    bool suppressed;
    _Atomic uint64_t count;
    struct fault *_Atomic next;
};

/* A pair of stacks. Several may turn out to be the same pair of lines. */
struct sighting {
    struct job job;
    struct sighting_key {
        const char *id, *unflushed_call, *needing_call;
        call_site unflushed, needing;
        uintptr_t forks;
    } key;
    struct finding finding;
    char kernel[128];
    uint64_t count;          /* the times that it came before it was resolved */
    struct fault *fault;     /* NULL until then */
    struct fault fault_room; /* used if this is the first sighting of its fault */
    UT_hash_handle hh;
};

_Atomic uint64_t finding_count;
static struct sighting *sightings;
static struct fault *_Atomic faults;
static atomic_int unresolved;
static uintptr_t forks; /* how many lie between the first process and this one */

static void warn(const char *complaint)
{
    log_warn("%s", complaint);
}

static void read_suppressions(void)
{
    if (options.suppress && findings_are_sought())
        suppress_load(options.suppress, warn);
}

/* One thread may have a finding before another has returned from finding_start. */
static void need_suppressions(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_suppressions);
}

/* With no suppressions, a finding counts even if the process ends before it has been resolved. */
static bool counts_at_once(enum finding_kind kind)
{
    return kind != FLUSHED_BY_TIMER && !options.suppress;
}

static bool is_reported(const struct fault *fault)
{
    return fault->finding->kind != FLUSHED_BY_TIMER && !fault->suppressed;
}

static bool is_suppressed(const struct fault *fault)
{
    return fault->finding->kind != FLUSHED_BY_TIMER && fault->suppressed;
}

static void add_to_fault(struct fault *fault, uint64_t times)
{
    fault->count += times;
    if (is_reported(fault) && !counts_at_once(fault->finding->kind))
        finding_count += times;
}

/* With the lock held. Returns whether the fault is new. */
static bool attach_fault(struct sighting *sighting, const struct report *report)
{
    struct fault *_Atomic *link = &faults, *fault;
    while ((fault = *link) &&
           (fault->fingerprint != report->fingerprint || fault->suppressed != report->suppressed))
        link = &fault->next;
    if (!fault) {
        sighting->fault_room.finding = &sighting->finding;
        sighting->fault_room.fingerprint = report->fingerprint;
        sighting->fault_room.suppressed = report->suppressed;
        *link = &sighting->fault_room;
    }
    sighting->fault = *link;
    add_to_fault(sighting->fault, sighting->count);
    return !fault;
}

static void resolve_and_report(struct job *job)
{
    struct sighting *sighting = (struct sighting *)job;
    bool certain = counts_at_once(sighting->finding.kind);
    if (certain)
        tally_add(TALLY_RESOLVING, 0, 0);
    need_suppressions();
    struct report *report = report_resolve(&sighting->finding);
    if (report) {
        lock();
        bool is_new = attach_fault(sighting, report);
        unlock();
        if (is_new && !report->suppressed)
            report_send(report);
        if (is_new && is_suppressed(sighting->fault))
            tally_add(TALLY_SUPPRESSED, report->fingerprint, 0);
        if (certain)
            tally_add(TALLY_RESOLVED, 0, 0);
    }
    free(report);
    unresolved--;
}

static void add_sighting(const struct sighting_key *key, const struct finding *finding)
{
    struct sighting *sighting = allocate(sizeof *sighting);
    if (!sighting)
        return;
    *sighting = (struct sighting){{resolve_and_report, NULL}, *key, *finding, .count = 1};
    snprintf(sighting->kernel, sizeof sighting->kernel, "%s", finding->kernel);
    sighting->finding.kernel = sighting->kernel;
    HASH_ADD(hh, sightings, key, sizeof *key, sighting);
    if (!HASH_ADDED(sighting)) {
        free(sighting);
        return;
    }
    unresolved++;
    lock_defer(&sighting->job);
}

void finding_add(const struct finding *given)
{
    KEEP_ERRNO;
    struct finding finding = *given;
    if (finding.kind == UNFLUSHED_SEMAPHORE || finding.kind == FLUSHED_BY_TIMER)
        finding.needed_by = (struct finding_side){0};
    if (finding.kind == FLUSHED_BY_TIMER && options.log < LOG_INFO)
        return;
    if (counts_at_once(finding.kind))
        finding_count++;
    struct sighting_key key = {finding_id(finding.kind), finding.unflushed.call,
                               finding.needed_by.call,   finding.unflushed.site,
                               finding.needed_by.site,   forks};
    struct sighting *sighting;
    HASH_FIND(hh, sightings, &key, sizeof key, sighting);
    if (!sighting)
        add_sighting(&key, &finding);
    else if (sighting->fault)
        add_to_fault(sighting->fault, 1);
    else
        sighting->count++;
}

static unsigned count_faults(bool (*is_wanted)(const struct fault *))
{
    unsigned count = 0;
    for (const struct fault *fault = faults; fault; fault = fault->next)
        count += is_wanted(fault);
    return count;
}

static void put_counts(struct message *message)
{
    message_open(message, "counts", '[');
    for (const struct fault *fault = faults; fault; fault = fault->next) {
        const struct finding *finding = fault->finding;
        uint64_t count = fault->count;
        if (!is_reported(fault))
            continue;
        message_open(message, NULL, '{');
        message_line(message, "  %" PRIu64 " x %s", count, finding->unflushed.call);
        if (finding->needed_by.call)
            message_text(message, ", needed by %s", finding->needed_by.call);
        report_put_name(message, finding->kind, fault->fingerprint);
        message_number(message, "count", count);
        message_close(message, '}');
    }
    message_close(message, ']');
}

static void send_summary(bool saw_opencl, uint64_t flushes)
{
    unsigned reported = count_faults(is_reported), suppressed = count_faults(is_suppressed);
    struct message message;
    if (options.log < (finding_count || suppressed ? LOG_WARN : LOG_INFO) ||
        !message_begin(&message, "summary"))
        return;
    if (saw_opencl) {
        message_text(&message, "%u finding%s, ", reported, reported == 1 ? "" : "s");
        if (suppressed)
            message_text(&message, "%u suppressed, ", suppressed);
        message_text(&message, "%" PRIu64 " flush%s inserted", flushes, flushes == 1 ? "" : "es");
    } else {
        message_text(&message, "saw no OpenCL call in %s", program_invocation_short_name);
    }
    message_boolean(&message, "saw_opencl", saw_opencl);
    message_number(&message, "findings", reported);
    message_number(&message, "suppressed", suppressed);
    message_number(&message, "inserted_flushes", flushes);
    put_counts(&message);
    message_send(&message);
}

void finding_summary(uint64_t inserted_flushes)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    /* Another thread may still be looking up the lines of a finding. */
    for (int nap = 0; nap < PATIENCE_MS && unresolved > 0; nap++)
        sleep_a_moment();

    bool launcher_knows = false;
    for (const struct fault *fault = faults; fault; fault = fault->next)
        launcher_knows |=
            tally_add(TALLY_REPEATS, fault->fingerprint, is_reported(fault) ? fault->count - 1 : 0);

    /* The launcher's summary takes the place of this one, except for those who ask for detail. */
    if (!launcher_knows || options.log >= LOG_INFO || options.log_format == FORMAT_JSON)
        send_summary(true, inserted_flushes);
}

void finding_summary_unused(void)
{
    send_summary(false, 0);
}

void finding_start(void)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    need_suppressions();
    tally_add(TALLY_USES_OPENCL, 0, 0);
}

/* The parent reports its own. Its sightings stay in the table, but no longer match. */
void finding_after_fork(void)
{
    forks++;
    faults = NULL;
    unresolved = 0;
    finding_count = 0;
}
