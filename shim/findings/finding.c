/* Counts the findings, has each pair of lines reported once, and words the summary. */
#include "findings/finding.h"

#include <inttypes.h>
#include <stdlib.h>

#include "findings/report.h"
#include "findings/tally.h"
#include "os/lock.h"
#include "os/memory.h"
#include "os/table.h"

#define PATIENCE_MS 5000

/* A pair of lines. The list only grows, so the summary reads it without the lock. */
struct line_pair {
    const struct finding *finding; /* the first that was seen */
    uint64_t fingerprint;
    bool suppressed;
    _Atomic uint64_t count;
    struct line_pair *_Atomic next;
};

/* A pair of stacks. Several may turn out to be the same pair of lines. */
struct stack_pair {
    struct job job;
    struct finding_key key;
    struct finding finding;
    uint64_t count;              /* the times that it came before it was resolved */
    struct line_pair *lines;     /* NULL until then */
    struct line_pair lines_room; /* used if this is the first pair of stacks with its lines */
    UT_hash_handle hh;
};

_Atomic uint64_t finding_count;
static struct stack_pair *stack_pairs;
static struct line_pair *_Atomic line_pairs;
static atomic_int unresolved;
static bool has_any;
static uintptr_t forks; /* how many lie between the first process and this one */

/* With no suppressions, a finding counts even if the process ends before it has been resolved. */
static bool counts_at_once(enum finding_kind kind)
{
    return !finding_is_note(kind) && !options.suppress;
}

static bool is_reported(const struct line_pair *lines)
{
    return !finding_is_note(lines->finding->kind) && !lines->suppressed;
}

static bool is_suppressed(const struct line_pair *lines)
{
    return !finding_is_note(lines->finding->kind) && lines->suppressed;
}

static void add_to_lines(struct line_pair *lines, uint64_t times)
{
    lines->count += times;
    if (is_reported(lines) && !counts_at_once(lines->finding->kind))
        finding_count += times;
}

/* With the lock held. Returns whether the lines are new. */
static bool attach_lines(struct stack_pair *stacks, const struct resolved *resolved)
{
    struct line_pair *_Atomic *link = &line_pairs, *lines;
    while ((lines = *link) && (lines->fingerprint != resolved->fingerprint ||
                               lines->suppressed != resolved->suppressed))
        link = &lines->next;
    if (!lines) {
        stacks->lines_room.finding = &stacks->finding;
        stacks->lines_room.fingerprint = resolved->fingerprint;
        stacks->lines_room.suppressed = resolved->suppressed;
        *link = &stacks->lines_room;
    }
    stacks->lines = *link;
    add_to_lines(stacks->lines, stacks->count);
    return !lines;
}

static void resolve_and_report(struct job *job)
{
    struct stack_pair *stacks = (struct stack_pair *)job;
    bool certain = counts_at_once(stacks->finding.kind);
    if (certain)
        tally_add(TALLY_RESOLVING, 0, 0);
    struct resolved *resolved = resolve(&stacks->finding);
    if (resolved) {
        lock();
        bool is_new = attach_lines(stacks, resolved);
        unlock();
        if (is_new && !resolved->suppressed)
            report_send(resolved);
        if (is_new && is_suppressed(stacks->lines))
            tally_add(TALLY_SUPPRESSED, resolved->fingerprint, 0);
        if (certain)
            tally_add(TALLY_RESOLVED, 0, 0);
    }
    free(resolved);
    unresolved--;
}

static void add_stacks(const struct finding *finding)
{
    struct stack_pair *stacks = allocate(sizeof *stacks);
    if (!stacks)
        return;
    *stacks =
        (struct stack_pair){{resolve_and_report, NULL}, finding_key(finding), *finding, .count = 1};
    HASH_ADD(hh, stack_pairs, key, sizeof stacks->key, stacks);
    if (!HASH_ADDED(stacks)) {
        free(stacks);
        return;
    }
    unresolved++;
    lock_defer(&stacks->job);
}

struct finding_key finding_key(const struct finding *finding)
{
    return (struct finding_key){finding_id(finding->kind),
                                finding->unflushed.call,
                                finding->needed_by.call,
                                finding->kernel,
                                finding->unflushed.site,
                                finding->needed_by.site,
                                forks};
}

static struct stack_pair *find_stacks(const struct finding *finding)
{
    struct finding_key key = finding_key(finding);
    struct stack_pair *stacks;
    HASH_FIND(hh, stack_pairs, &key, sizeof key, stacks);
    return stacks;
}

bool finding_has_any(void)
{
    return has_any;
}

bool finding_has_stacks(const struct finding *finding)
{
    return has_any && find_stacks(finding);
}

bool finding_has_lines(uint64_t fingerprint, bool suppressed)
{
    for (const struct line_pair *lines = line_pairs; lines; lines = lines->next)
        if (lines->fingerprint == fingerprint && lines->suppressed == suppressed)
            return true;
    return false;
}

void finding_add(const struct finding *given)
{
    KEEP_ERRNO;
    struct finding finding = *given;
    if (finding.kind == UNFLUSHED_SEMAPHORE || finding.kind == FLUSHED_BY_TIMER)
        finding.needed_by = (struct finding_side){0};
    if (finding_is_note(finding.kind) && !finding_wants_notes())
        return;
    has_any |= !finding_is_note(finding.kind);
    if (counts_at_once(finding.kind))
        finding_count++;
    struct stack_pair *stacks = find_stacks(&finding);
    if (!stacks)
        add_stacks(&finding);
    else if (stacks->lines)
        add_to_lines(stacks->lines, 1);
    else
        stacks->count++;
}

static unsigned count_lines(bool (*is_wanted)(const struct line_pair *))
{
    unsigned count = 0;
    for (const struct line_pair *lines = line_pairs; lines; lines = lines->next)
        count += is_wanted(lines);
    return count;
}

static void put_counts(struct message *message)
{
    message_open(message, "counts", '[');
    for (const struct line_pair *lines = line_pairs; lines; lines = lines->next) {
        const struct finding *finding = lines->finding;
        uint64_t count = lines->count;
        if (!is_reported(lines))
            continue;
        message_open(message, NULL, '{');
        message_line(message, "  %" PRIu64 " x %s", count, finding->unflushed.call);
        if (finding->needed_by.call)
            message_text(message, ", needed by %s", finding->needed_by.call);
        report_put_name(message, finding->kind, lines->fingerprint);
        message_number(message, "count", count);
        message_close(message, '}');
    }
    message_close(message, ']');
}

static void send_summary(bool saw_opencl, uint64_t flushes)
{
    unsigned reported = count_lines(is_reported), suppressed = count_lines(is_suppressed);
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
    for (const struct line_pair *lines = line_pairs; lines; lines = lines->next)
        launcher_knows |=
            tally_add(TALLY_REPEATS, lines->fingerprint, is_reported(lines) ? lines->count - 1 : 0);

    /* The launcher's summary takes the place of this one, except for those who ask for detail. */
    if (!launcher_knows || options.log >= LOG_INFO || options.log_format == FORMAT_JSON)
        send_summary(true, inserted_flushes);
}

void finding_summary_unused(void)
{
    send_summary(false, 0);
}

/* The parent reports its own. Its pairs of stacks stay in the table, but no longer match. */
void finding_after_fork(void)
{
    forks++;
    line_pairs = NULL;
    unresolved = 0;
    has_any = false;
    finding_count = 0;
}
