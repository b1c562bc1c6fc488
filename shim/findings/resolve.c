/* Resolves a finding's stacks, and gives it its fingerprint. */
#include <inttypes.h>
#include <stdlib.h>

#include "findings/report.h"
#include "findings/suppress.h"
#include "os/table.h"
#include "sites/names.h"

struct collector {
    struct resolved *suppressible; /* NULL if no suppression can match this stack */
    struct resolved_stack *stack;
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
    struct resolved *resolved = ((struct collector *)data)->suppressible;
    struct resolved_stack *stack = ((struct collector *)data)->stack;
    if (!own && !stack->count)
        stack->by_method |=
            place->has_methods || strstr(place->module, "pyopencl") == place->module;
    if (own && stack->count < REPORT_DEPTH)
        stack->places[stack->count++] = *place;
    if (resolved)
        resolved->suppressed |= matches_frame(resolved->finding->kind, place);
    return stack->count == REPORT_DEPTH && !resolved;
}

static void resolve_stack(struct symbols *symbols, call_site site, struct collector collector)
{
    struct resolved_stack *stack = collector.stack;
    site_walk(symbols, site, collect, &collector);
    if (!stack->count)
        site_resolve(symbols, site, &stack->places[stack->count++]);
}

static void resolve_side(struct resolved *resolved, struct symbols *symbols,
                         const struct finding_side *side, struct resolved_stack *stack)
{
    if (!side->call)
        return;
    resolve_stack(symbols, side->site,
                  (struct collector){options.suppress ? resolved : NULL, stack});

    const struct place *place = &stack->places[0];
    uint64_t number = place->line ? (uint64_t)place->line : place->offset;
    uint64_t hash = hash_text(resolved->fingerprint, side->call);
    hash = hash_text(hash, file_name(place->line ? place->file : place->module));
    resolved->fingerprint = hash_bytes(hash, &number, sizeof number);
}

static void warn(const char *complaint)
{
    log_warn("%s", complaint);
}

static void read_suppressions(void)
{
    if (options.suppress)
        suppress_load(options.suppress, warn);
}

void resolve_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_suppressions);
}

struct resolved *resolve(const struct finding *finding)
{
    resolve_prepare();
    struct resolved *resolved = calloc(1, sizeof *resolved);
    if (!resolved)
        return NULL;
    resolved->finding = finding;
    resolved->fingerprint = hash_text(HASH_START, finding_id(finding->kind));
    struct symbols *symbols = symbols_open();
    resolve_side(resolved, symbols, &finding->unflushed, &resolved->unflushed);
    resolve_side(resolved, symbols, &finding->needed_by, &resolved->needed_by);
    resolve_stack(symbols, finding->queue_created_at,
                  (struct collector){NULL, &resolved->queue_created});
    symbols_close(symbols);

    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, resolved->fingerprint);
    resolved->suppressed |= suppress_matches_text(finding->kind, fingerprint) ||
                            suppress_matches_text(finding->kind, finding->kernel);
    return resolved;
}
