/* Resolves a finding's stacks, and gives it its fingerprint. */
#include <inttypes.h>
#include <stdlib.h>

#include "findings/report.h"
#include "findings/suppress.h"
#include "os/table.h"
#include "sites/names.h"

struct collector {
    struct report *report;
    struct report_stack *stack;
};

#define NAME_SIZE sizeof(struct place){0}.function

static bool matches_start(enum finding_kind kind, const char *name, size_t length)
{
    char *start = strndup(name, length);
    bool matches = start && suppress_matches_text(kind, start);
    free(start);
    return matches;
}

/* With or without its return type, its template arguments and its parameters. */
static bool matches_function(enum finding_kind kind, const char *name)
{
    size_t length;
    const char *proper = name_proper(name, &length);
    char plain[NAME_SIZE];
    name_without_templates(plain, sizeof plain, proper, "");
    bool matches = suppress_matches_text(kind, name) || suppress_matches_text(kind, proper) ||
                   matches_start(kind, name, strcspn(name, "(")) ||
                   matches_start(kind, proper, length);
    proper = name_proper(plain, &length);
    return matches || matches_start(kind, proper, length);
}

/* Earlier versions showed only the start of a long name, mangled or not, and users have saved it.
 */
static bool matches_cut_name(enum finding_kind kind, const char *name)
{
    return name && strlen(name) >= NAME_SIZE && matches_start(kind, name, NAME_SIZE - 1);
}

static bool matches_frame(enum finding_kind kind, const struct place *place)
{
    char line[sizeof place->file + 16];
    snprintf(line, sizeof line, "%s:%d", place->file, place->line);
    return matches_function(kind, place->function) ||
           (place->full_name && matches_function(kind, place->full_name)) ||
           matches_cut_name(kind, place->symbol) || matches_cut_name(kind, place->full_name) ||
           suppress_matches_path(kind, place->module) || suppress_matches_path(kind, place->file) ||
           (place->line && suppress_matches_path(kind, line));
}

/* A suppression may name any frame, even one that is not shown. */
static bool collect(const struct place *place, bool own, void *data)
{
    struct report *report = ((struct collector *)data)->report;
    struct report_stack *stack = ((struct collector *)data)->stack;
    if (own && stack->count < REPORT_DEPTH)
        stack->places[stack->count++] = *place;
    report->suppressed |= options.suppress && matches_frame(report->finding->kind, place);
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
