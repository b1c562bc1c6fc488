/* Resolves a finding's stacks, and gives it its fingerprint. */
#include <inttypes.h>
#include <stdlib.h>

#include "findings/report.h"
#include "findings/suppress.h"
#include "os/table.h"

struct collector {
    struct report *report;
    struct report_stack *stack;
};

/* A suppression may name any frame, even one that is not shown. */
static bool collect(const struct place *place, bool own, void *data)
{
    struct report *report = ((struct collector *)data)->report;
    struct report_stack *stack = ((struct collector *)data)->stack;
    if (own && stack->count < REPORT_DEPTH)
        stack->places[stack->count++] = *place;
    report->suppressed |= suppress_matches_frame(report->finding->kind, place);
    return stack->count == REPORT_DEPTH && !options.suppress;
}

static void resolve_side(struct report *report, struct symbols *symbols,
                         const struct finding_side *side, struct report_stack *stack)
{
    if (!side->call)
        return;
    site_walk(symbols, side->site, collect, &(struct collector){report, stack});
    if (!stack->count)
        site_resolve(symbols, side->site, &stack->places[stack->count++]);

    const struct place *place = &stack->places[0];
    uint64_t number = place->line ? (uint64_t)place->line : place->offset;
    uint64_t hash = hash_text(report->fingerprint, side->call);
    hash = hash_text(hash, file_name(place->line ? place->file : place->module));
    report->fingerprint = hash_bytes(hash, &number, sizeof number);
}

struct report *report_resolve(const struct finding *finding)
{
    struct report *report = calloc(1, sizeof *report);
    if (!report)
        return NULL;
    report->finding = finding;
    report->fingerprint = hash_text(HASH_START, finding_id(finding->kind));
    struct symbols *symbols = symbols_open();
    resolve_side(report, symbols, &finding->unflushed, &report->unflushed);
    resolve_side(report, symbols, &finding->needed_by, &report->needed_by);
    symbols_close(symbols);

    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, report->fingerprint);
    report->suppressed |= suppress_matches_text(finding->kind, fingerprint) ||
                          suppress_matches_text(finding->kind, finding->kernel);
    return report;
}
