/* clautoflush-lint: finds barriers and loops in OpenCL C kernels that may never finish. */
#include "barrier.h"
#include "compile.h"
#include "flatten.h"
#include "spin.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "Usage: clautoflush-lint [-v] FILE|DIR... [-- BUILD-OPTIONS]\n"
    "Finds what may hang an OpenCL C kernel, without running it:\n"
    "  divergent-barrier  a barrier that only some work-items of a group reach\n"
    "  spin-wait          a loop that only another work-item's store can end\n"
    "\n"
    "A folder is searched for *.cl files. BUILD-OPTIONS are those of clBuildProgram\n"
    "(-D, -I, -cl-std=), and follow any that clautoflush --kernel-dir saved with a file.\n"
    "\n"
    "  -v, --verbose  name each kernel checked\n"
    "  -h, --help     show this text\n"
    "\n"
    "Exit status: 0 clean, 1 findings, 2 something could not be checked.\n";

struct run {
    struct list options;
    bool verbose;
    size_t sources; /* met so far */
    enum status status;
};

static void worsen(struct run *run, enum status status)
{
    if (status > run->status)
        run->status = status;
}

static void check_function(struct run *run, const char *source, LLVMValueRef function)
{
    struct report report = {.source = source, .function = function};
    struct graph graph;
    graph_build(&graph, function);
    check_barriers(&graph, &report);
    check_spins(&graph, &report);
    graph_free(&graph);
    if (report_finish(&report, run->verbose))
        worsen(run, STATUS_FINDINGS);
}

static void check_source(struct run *run, const char *source)
{
    run->sources++;
    if (access(source, R_OK) != 0) {
        complain("%s: %s", source, strerror(errno));
        worsen(run, STATUS_TROUBLE);
        return;
    }

    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = compile(context, source, &run->options);
    struct list entries = {0};
    if (!module || !flatten(module, source, &entries))
        worsen(run, STATUS_TROUBLE);
    else if (!entries.count)
        complain("%s: holds no code; does it need a -D option after --?", source);
    else
        LIST_EACH (LLVMValueRef, function, entries)
            check_function(run, source, function);
    list_free(&entries);
    LLVMContextDispose(context); /* and its module */
    fflush(stdout);              /* before the next file's errors */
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
        complain("%s: %s", path, strerror(entry->fts_errno));
        worsen(run, STATUS_TROUBLE);
        break;
    default:
        if (ends_with(path, ".nosource"))
            complain("%s: not checked: the program was built from a binary or SPIR-V", path);
        else if (named || ends_with(path, ".cl"))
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
        complain("%s: %s", path, strerror(errno));
        worsen(run, STATUS_TROUBLE);
        return;
    }
    size_t before = run->sources;
    for (FTSENT *entry; (entry = fts_read(walk));)
        visit(run, walk, entry);
    fts_close(walk);
    /* Exit status 0 must not be had by checking nothing. */
    if (run->sources == before) {
        complain("%s: no .cl file to check", path);
        worsen(run, STATUS_TROUBLE);
    }
}

static bool is_option(const char *word, const char *brief, const char *full)
{
    return strcmp(word, brief) == 0 || strcmp(word, full) == 0;
}

int main(int argc, char **argv)
{
    struct run run = {0};
    int end = 1, paths = 0;
    for (; end < argc && strcmp(argv[end], "--") != 0; end++) {
        if (is_option(argv[end], "-h", "--help")) {
            fputs(usage, stdout);
            return STATUS_CLEAN;
        }
        if (is_option(argv[end], "-v", "--verbose")) {
            run.verbose = true;
        } else if (argv[end][0] == '-') {
            complain("unknown option '%s'; build options go after --, and see --help", argv[end]);
            return STATUS_TROUBLE;
        } else {
            paths++;
        }
    }
    if (!paths) {
        fputs(usage, stderr);
        return STATUS_TROUBLE;
    }

    for (int i = end + 1; i < argc; i++)
        list_push(&run.options, argv[i]);
    for (int i = 1; i < end; i++)
        if (argv[i][0] != '-')
            check_path(&run, argv[i]);
    list_free(&run.options);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("cannot write the findings to standard output");
        return STATUS_TROUBLE;
    }
    return (int)run.status;
}
