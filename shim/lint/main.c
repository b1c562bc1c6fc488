/* clautoflush-lint: finds barriers and loops in OpenCL C kernels that may never finish.
 *
 * Each folder is a stage, and calls only those above it in this list:
 *   base/      lists, files and messages
 *   ir/        what a function in LLVM's IR does: its control flow, loops, memory and built-ins
 *   launch/    the sizes and arguments of a launch, and the integers that follow from them
 *   input/     the command line, and the files that the checker reads
 *   compile/   from a source to one flat function for each kernel
 *   analysis/  what decides a barrier, which values differ, and runs of one work-item
 *   solver/    exact questions to Z3 about two work-items
 *   report/    the findings, as text and as JSON
 *   checks/    the checks themselves
 */
#include "checks/barrier.h"
#include "checks/endless.h"
#include "checks/spin.h"
#include "checks/sub_group.h"
#include "compile/compile.h"
#include "compile/flatten.h"
#include "input/command.h"
#include "input/files.h"
#include "input/match.h"
#include "ir/kernel.h"
#include "report/nolint.h"
#include "report/output.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <unistd.h>

struct run {
    struct command command;
    struct output output;
    struct nolint *nolint;
    size_t sources;       /* met so far */
    json_t *unknown_args; /* those of --arg that no kernel has had so far */
};

static void refuse(struct run *run, const char *path, const char *reason)
{
    complain("%s: %s", path, reason);
    output_unchecked(&run->output, path);
}

static bool has_stated_launch(const struct run *run)
{
    return json_object_size(run->command.launch) > 0;
}

/* On a CPU driver, hosts often launch groups of one work-item, in which nothing can diverge. So
 * those records are not trusted for the local size. A user who states that size is. */
static void check_groups(const struct run *run, struct graph *graph, json_t *records,
                         struct report *report)
{
    bool single = launches_are_single(records, graph->function);
    json_t *judged = single && !has_stated_launch(run) ? launches_without_local_size(records)
                                                       : json_incref(records);
    check_barriers(graph, judged, report);
    check_sub_groups(graph, judged, report);
    json_decref(judged);
    if (single && (report->barriers || report->sub_group_calls))
        complain("%s: '%s' is launched only in groups of one work-item, which tests nothing%s",
                 report->source, kernel_name(graph->function),
                 has_stated_launch(run) ? "" : "; judging it as if its local size were not known");
}

static void check_function(struct run *run, const char *source, LLVMValueRef function,
                           struct records *saved)
{
    struct report report = {.source = source, .function = function, .nolint = &run->nolint};
    json_t *records = has_stated_launch(run) ? json_pack("[O]", run->command.launch)
                                             : match_kernel(saved, function);
    struct graph graph;
    graph_build(&graph, function);
    check_groups(run, &graph, records, &report);
    check_spins(&graph, &report);
    check_endless_loops(&graph, records, &report);
    graph_free(&graph);
    output_report(&run->output, &report, json_array_size(records));
    json_decref(records);
    for (unsigned i = 0; i < LLVMCountParams(function); i++)
        json_object_del(run->unknown_args, kernel_parameter_name(function, i));
}

static void check_source(struct run *run, const char *source)
{
    run->sources++;
    if (access(source, R_OK) != 0) {
        refuse(run, source, strerror(errno));
        return;
    }

    struct records saved = {0};
    bool ok = has_stated_launch(run) || records_read(&saved, source);
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = ok ? compile(context, source, &run->command.options) : NULL;
    struct list entries = {0};
    if (module && flatten(module, source, &entries)) {
        run->output.files++;
        if (!entries.count)
            complain("%s: holds no code; does it need a -D option after --?", source);
        LIST_EACH (LLVMValueRef, function, entries)
            check_function(run, source, function, &saved);
        match_finish(&saved);
        if (saved.incomplete)
            output_unchecked(&run->output, saved.path);
    } else {
        output_unchecked(&run->output, source);
    }
    list_free(&entries);
    LLVMContextDispose(context); /* and its module */
    records_free(&saved);
    nolint_free(&run->nolint);
}

static void visit(struct run *run, FTS *walk, FTSENT *entry)
{
    const char *path = entry->fts_path;
    bool named = entry->fts_level == FTS_ROOTLEVEL;
    switch (entry->fts_info) {
    case FTS_D:
        /* Saved headers are checked as part of the source that includes them. */
        if (!named && ends_with(path, ".headers"))
            fts_set(walk, entry, FTS_SKIP);
        break;
    case FTS_DP:
        break;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        refuse(run, path, strerror(entry->fts_errno));
        break;
    default:
        if (ends_with(path, ".nosource"))
            complain("%s: not checked: the program was built from a binary or SPIR-V", path);
        else if (named || is_source_name(path))
            check_source(run, path);
    }
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void check_path(struct run *run, char *path)
{
    FTS *walk = NULL;
    if (access(path, F_OK) == 0)
        walk =
            fts_open((char *[]){path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk) {
        refuse(run, path, strerror(errno));
        return;
    }
    size_t before = run->sources;
    for (FTSENT *entry; (entry = fts_read(walk));)
        visit(run, walk, entry);
    fts_close(walk);
    /* Exit status 0 must not be had by checking nothing. */
    if (run->sources == before)
        refuse(run, path, "no .cl file to check");
}

int main(int argc, char **argv)
{
    struct run run = {0};
    command_read(&run.command, argc, argv);
    run.output = output_new(run.command.json, run.command.verbose);
    run.unknown_args = json_copy(json_object_get(run.command.launch, "args"));
    LIST_EACH (char *, path, run.command.paths)
        check_path(&run, path);
    for (void *at = json_object_iter(run.unknown_args); at;
         at = json_object_iter_next(run.unknown_args, at))
        complain("--arg: no kernel checked has a parameter '%s'", json_object_iter_key(at));
    json_decref(run.unknown_args);
    command_free(&run.command);
    return (int)output_finish(&run.output);
}
