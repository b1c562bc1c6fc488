#include "report/report.h"

#include "report/describe.h"
#include "report/finding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BARRIER_CHECK "divergent-barrier"
#define SUB_GROUP_CHECK "divergent-sub-group"
#define SPIN_CHECK "spin-wait"
#define ENDLESS_CHECK "endless-loop"

static const char loop_advice[] =
    "give every work-item the same number of trips: loop on a value that the whole group shares, "
    "and test the work-item's own index inside, around the work only";
static const char branch_advice[] =
    "let every work-item get there: keep this condition around the work only, with no return, "
    "break or continue past the call";
static const char promise_advice[] =
    "; or, if the host rules this out, say so, as in __builtin_assume(n % 64 == 0)";
static const char endless_advice[] =
    "check the step, the bound and the counter's type; a step should be a size, and not an id";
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
                        const struct launch *launch)
{
    if (!launch->record)
        return;
    json_t *described = describe_launch(launch, report->function);
    json_object_set_new(warning, "launch", described);
    note(report, json_object_get(warning, "notes"), location, describe_in_words(described));
}

static void note_replay(const struct report *report, json_t *warning, const struct cause *cause)
{
    json_t *notes = json_object_get(warning, "notes");
    if (cause->shown) {
        char *text = tell_work_items(cause);
        note(report, notes, location_of(cause->stops[0]),
             cause->sub_group_size
                 ? format("with sub-groups of %" PRIu64 ", %s", cause->sub_group_size, text)
                 : format("%s", text));
        free(text);
    }
    if (cause->broken_promise)
        note(report, notes, location_of(cause->broken_promise),
             format("the launch breaks this promise"));
    if (cause->certain)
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
    if (cause->sub_group_size)
        return format("this condition %s between work-items of a sub-group, so that only some "
                      "reach a sub-group function",
                      differs);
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

static char *advice_for(const struct cause *cause)
{
    const struct block *block = cause->node->block;
    if (cause->across_groups)
        return format("%s", group_advice);
    if (cause->store || cause->argument)
        return format("%s", cause->store ? race_advice : argument_advice);
    return format("%s%s", block_is_in(block->join, block->loop) ? branch_advice : loop_advice,
                  cause->certain || cause->sub_group_size ? "" : promise_advice);
}

static bool is_of_another_check(const struct finding *finding, const char *check)
{
    const char *own = json_string_value(json_object_get(finding->warning, "check"));
    return own && strcmp(own, check) != 0;
}

void report_divergence(struct report *report, const struct cause *cause)
{
    const char *check = cause->sub_group_size ? SUB_GROUP_CHECK : BARRIER_CHECK;
    LLVMMetadataRef at =
        cause->argument ? location_of(cause->node) : location_of_condition(cause->node->block);
    struct finding *finding = finding_at(report, at, cause->argument ? "argument" : "condition");
    /* A condition that keeps work-items from a barrier needs no second warning for a sub-group. */
    if (is_silenced(report, at, check) || is_of_another_check(finding, check))
        return;
    /* Past the barriers that were listed there may be more, which nobody has silenced. */
    bool stands = cause->argument || cause->barriers.count > MAX_BARRIER_NOTES;
    LIST_EACH (const struct node *, barrier, cause->barriers) {
        if (!is_silenced(report, location_of(barrier), check)) {
            note_barrier(report, finding, barrier);
            stands = true;
        }
    }
    if (!stands || !finding_wants(finding, cause->certain))
        return;

    json_t *notes = finding_warn(report, finding, at, check, cause->certain, tell_cause(cause));
    note_origin(report, notes, cause);
    note_launch(report, finding->warning, at, cause->launch);
    note_replay(report, finding->warning, cause);
    finding->advice = remark(report, at, advice_for(cause));
}

void report_spin(struct report *report, const struct block *latch, const struct node *poll)
{
    LLVMMetadataRef at = location_of_loop(latch);
    char *kind = format("loop %u %u", location_column(at), location_column(location_of(poll)));
    struct finding *finding = finding_at(report, at, kind);
    free(kind);
    if (finding->warning || is_silenced(report, at, SPIN_CHECK))
        return;
    json_t *notes = finding_warn(report, finding, at, SPIN_CHECK, false,
                                 format("this loop may wait for ever for another work-item"));
    note(report, notes, location_of(poll),
         format("its condition reads this, which only another work-item's store can change"));
    finding->advice = remark(report, at, format("%s", spin_advice));
}

static const char *tell_reason(enum endless reason)
{
    switch (reason) {
    case ENDLESS_NO_EXIT:
        return "its test is always true, and nothing else leads out of it";
    case ENDLESS_STILL:
        return "its counter does not move";
    case ENDLESS_CYCLE:
        return "its counter comes back to a value that it has had";
    case ENDLESS_TEST:
        return "its test is true of every value that its counter takes";
    case ENDLESS_AWAY:
        return "its counter moves away from its bound, until it overflows";
    case ENDLESS_NOT:
        break;
    }
    return "";
}

void report_endless(struct report *report, const struct stay *stay)
{
    LLVMMetadataRef at = location_of_loop(stay->latch);
    struct finding *finding = finding_at(report, at, "endless");
    if (!finding_wants(finding, stay->certain) || is_silenced(report, at, ENDLESS_CHECK))
        return;
    json_t *notes =
        finding_warn(report, finding, at, ENDLESS_CHECK, stay->certain,
                     format("this loop %s", stay->certain ? "never ends" : "may never end"));
    note_launch(report, finding->warning, at, stay->launch);
    char *item = describe_item(stay->launch, &stay->witness, stay->item);
    note(report, notes, at, format("for work-item %s, %s", item, tell_reason(stay->reason)));
    free(item);
    if (stay->certain)
        json_object_set_new(
            finding->warning, "work_items",
            json_pack("[o]", describe_id(stay->launch, &stay->witness, stay->item)));
    finding->advice = remark(report, at, format("%s", endless_advice));
}
