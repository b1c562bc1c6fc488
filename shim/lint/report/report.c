#include "report/report.h"

#include "ir/kernel.h"
#include "ir/location.h"
#include "report/describe.h"
#include "report/nolint.h"

#include <stdlib.h>
#include <string.h>

#define BARRIER_CHECK "divergent-barrier"
#define SPIN_CHECK "spin-wait"

/* The conditions of one line are one finding, and so is a helper's however often it is inlined. */
struct finding {
    char *key;
    unsigned line;    /* in the kernel itself */
    json_t *warning;  /* NULL while NOLINT has silenced all that was found there */
    json_t *barriers; /* their notes, by place */
    json_t *advice;
    UT_hash_handle hh;
};

static const char loop_advice[] =
    "give every work-item the same number of trips: loop on a value that the whole group shares, "
    "and test the work-item's own index inside, around the work only";
static const char branch_advice[] =
    "let every work-item get there: keep this condition around the work only, with no return, "
    "break or continue past the call";
static const char spin_advice[] =
    "OpenCL does not promise that other work-items run meanwhile: work in steps with a barrier "
    "between them, use a kernel launch per step across groups, or replace a lock by an atomic "
    "update";
static const char race_advice[] =
    "put a barrier between the store and the load, so that the whole group reads one value";
static const char group_advice[] =
    "let one work-item copy it to local memory, and test that after a barrier";
static const char argument_advice[] =
    "give it values that the whole group shares; the call itself divides the work among them";

/* Takes `message` over. */
static json_t *remark(const struct report *report, LLVMMetadataRef location, char *message)
{
    json_t *remark = must(json_pack(
        "{so si si so}", "file", json_string_nocheck(location_file(location, report->source)),
        "line", location_line(location), "column", location_column(location), "message",
        json_string_nocheck(message)));
    free(message);
    return remark;
}

static void note(const struct report *report, json_t *notes, LLVMMetadataRef location,
                 char *message)
{
    json_array_append_new(notes, remark(report, location, message));
}

/* Returns the outermost call, which is in the kernel itself. */
static LLVMMetadataRef note_calls(const struct report *report, json_t *notes,
                                  LLVMMetadataRef location)
{
    for (LLVMMetadataRef call; (call = location_call(location)); location = call)
        note(report, notes, call, format("reached through this call"));
    return location;
}

static bool is_silenced(const struct report *report, LLVMMetadataRef location, const char *check)
{
    for (; location; location = location_call(location))
        if (nolint_covers(report->nolint, location_file(location, report->source),
                          location_line(location), check))
            return true;
    return false;
}

static struct finding *finding_at(struct report *report, LLVMMetadataRef location, const char *kind)
{
    char *key = format("%s %u %s", kind, location_line(location), location_file(location, ""));
    struct finding *finding;
    HASH_FIND_STR(report->findings, key, finding);
    if (finding) {
        free(key);
        return finding;
    }
    finding = allocate(1, sizeof *finding);
    finding->key = key;
    finding->barriers = must(json_object());
    HASH_ADD_STR(report->findings, key, finding);
    return finding;
}

/* Gives a finding its warning, in place of any that it had, and returns the list of its notes. */
static json_t *warn(const struct report *report, struct finding *finding, LLVMMetadataRef location,
                    const char *check, bool certain, char *message)
{
    const char *name = kernel_name(report->function);
    json_t *notes = must(json_array());
    json_decref(finding->warning);
    json_decref(finding->advice);
    finding->warning = remark(
        report, location, format("%s, in %s '%s'", message, kernel_kind(report->function), name));
    free(message);
    json_object_update_new(finding->warning, json_pack("{ss so so sb so}", "check", check, "source",
                                                       json_string_nocheck(report->source),
                                                       "kernel", json_string_nocheck(name),
                                                       "certain", certain, "notes", notes));

    location = note_calls(report, notes, location);
    /* After #line or #include, nothing else would say which of the user's files this is about. */
    if (strcmp(basename(location_file(location, report->source)), basename(report->source)) != 0)
        note(report, notes, NULL, format("found while checking this file"));
    finding->line = location_line(location);
    return notes;
}

static char *name_call(const struct node *call, const char *before, const char *after)
{
    int length;
    const char *name = builtin_name(call->value, &length);
    return format("%s%.*s()%s", before, length, name, after);
}

static void note_origin(const struct report *report, json_t *notes, const struct cause *cause)
{
    LLVMMetadataRef origin = location_of(cause->origin);
    if (cause->store) {
        note(report, notes, origin, format("it depends on this load from shared memory"));
        note(report, notes, location_of(cause->store),
             cause->across_groups
                 ? format("another group may store there at any time")
                 : format("another work-item may store there, with no barrier between the two"));
    } else if (LLVMIsACallInst(cause->origin->value)) {
        note(report, notes, origin, name_call(cause->origin, "it depends on ", ", called here"));
    } else {
        note(report, notes, origin, format("it depends on this atomic operation"));
    }
}

static char *tell_work_items(const struct cause *cause)
{
    char *first = describe_item(cause->launch, &cause->witness, 0);
    char *second = describe_item(cause->launch, &cause->witness, 1);
    const struct node *other = cause->stops[1];
    char *text =
        cause->argument ? format("work-items %s and %s give different values", first, second)
        : other ? format("work-item %s waits here, while work-item %s waits at line %u", first,
                         second, location_line(location_of(other)))
                : format("work-item %s waits here, while work-item %s has finished", first, second);
    free(first);
    free(second);
    return text;
}

static void note_launch(const struct report *report, json_t *warning, LLVMMetadataRef location,
                        const struct cause *cause)
{
    if (!cause->launch->record)
        return;
    json_t *notes = json_object_get(warning, "notes");
    json_t *launch = describe_launch(cause->launch, report->function);
    json_object_set_new(warning, "launch", launch);
    note(report, notes, location, describe_in_words(launch));
    if (!cause->certain)
        return;
    note(report, notes, location_of(cause->stops[0]), tell_work_items(cause));
    json_object_set_new(warning, "work_items",
                        json_pack("[oo]", describe_id(cause->launch, &cause->witness, 0),
                                  describe_id(cause->launch, &cause->witness, 1)));
}

static void note_barrier(const struct report *report, struct finding *finding,
                         const struct node *barrier)
{
    LLVMMetadataRef location = location_of(barrier);
    char *key = format("%u %u %s", location_line(location), location_column(location),
                       location_file(location, ""));
    if (!json_object_get(finding->barriers, key)) {
        json_t *notes = must(json_array());
        note(report, notes, location, name_call(barrier, "it decides who reaches this ", ""));
        note_calls(report, notes, location);
        json_object_set_new_nocheck(finding->barriers, key, notes);
    }
    free(key);
}

static char *tell_cause(const struct cause *cause)
{
    const char *differs = cause->certain ? "differs" : "may differ";
    if (!cause->argument)
        return format("this condition %s between work-items of a group, so that only some reach a "
                      "barrier",
                      differs);
    char *call = name_call(cause->node, "", "");
    char *text = format("argument %u of %s %s between work-items of a group", cause->position, call,
                        differs);
    free(call);
    return text;
}

static const char *advice_for(const struct cause *cause)
{
    const struct block *block = cause->node->block;
    if (cause->across_groups)
        return group_advice;
    if (cause->store || cause->argument)
        return cause->store ? race_advice : argument_advice;
    return block_is_in(block->join, block->loop) ? branch_advice : loop_advice;
}

void report_divergence(struct report *report, const struct cause *cause)
{
    LLVMMetadataRef at =
        cause->argument ? location_of(cause->node) : location_of_condition(cause->node->block);
    struct finding *finding = finding_at(report, at, cause->argument ? "argument" : "condition");
    if (is_silenced(report, at, BARRIER_CHECK))
        return;
    /* Past the barriers that were listed there may be more, which nobody has silenced. */
    bool stands = cause->argument || cause->barriers.count > MAX_BARRIER_NOTES;
    LIST_EACH (const struct node *, barrier, cause->barriers) {
        if (!is_silenced(report, location_of(barrier), BARRIER_CHECK)) {
            note_barrier(report, finding, barrier);
            stands = true;
        }
    }
    bool was_certain = json_is_true(json_object_get(finding->warning, "certain"));
    if (!stands || (finding->warning && (was_certain || !cause->certain)))
        return;

    note_origin(report, warn(report, finding, at, BARRIER_CHECK, cause->certain, tell_cause(cause)),
                cause);
    note_launch(report, finding->warning, at, cause);
    finding->advice = remark(report, at, format("%s", advice_for(cause)));
}

void report_spin(struct report *report, LLVMValueRef back_edge, const struct node *poll)
{
    LLVMMetadataRef at = location_of_loop(back_edge);
    char *kind = format("loop %u %u", location_column(at), location_column(location_of(poll)));
    struct finding *finding = finding_at(report, at, kind);
    free(kind);
    if (finding->warning || is_silenced(report, at, SPIN_CHECK))
        return;
    json_t *notes = warn(report, finding, at, SPIN_CHECK, false,
                         format("this loop may wait for ever for another work-item"));
    note(report, notes, location_of(poll),
         format("its condition reads this, which only another work-item's store can change"));
    finding->advice = remark(report, at, format("%s", spin_advice));
}

static int by_line(const struct finding *a, const struct finding *b)
{
    return (a->line > b->line) - (a->line < b->line);
}

static void add_last_notes(const struct finding *finding)
{
    json_t *notes = json_object_get(finding->warning, "notes");
    size_t count = 0;
    for (void *at = json_object_iter(finding->barriers); at && count++ < MAX_BARRIER_NOTES;
         at = json_object_iter_next(finding->barriers, at))
        json_array_extend(notes, json_object_iter_value(at));
    if (count > MAX_BARRIER_NOTES) {
        json_t *more = json_copy(finding->advice);
        json_object_set_new(more, "message", json_string("it decides more barriers than these"));
        json_array_append_new(notes, more);
    }
    json_array_append_new(notes, finding->advice);
}

json_t *report_finish(struct report *report)
{
    json_t *warnings = must(json_array());
    HASH_SORT(report->findings, by_line);
    for (struct finding *finding = report->findings; finding; finding = finding->hh.next) {
        if (finding->warning) {
            add_last_notes(finding);
            json_array_append_new(warnings, finding->warning);
        } else {
            report->silenced++;
        }
        json_decref(finding->barriers);
        free(finding->key);
    }
    HASH_FREE(report->findings);
    return warnings;
}
