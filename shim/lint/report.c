#include "report.h"

#include "builtins.h"
#include "flatten.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

struct finding {
    char *key;     /* a helper that is inlined twice gives the same finding twice */
    unsigned line; /* in the kernel itself */
    char *text;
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

static const char *kind_of(LLVMValueRef function)
{
    return is_kernel(function) ? "kernel" : "function";
}

static const char *name_of(LLVMValueRef function)
{
    return LLVMGetValueName2(function, &(size_t){0});
}

static unsigned line_of(LLVMMetadataRef location)
{
    return location ? LLVMDILocationGetLine(location) : 0;
}

static const char *file_of(const struct report *report, LLVMMetadataRef location)
{
    LLVMMetadataRef file =
        line_of(location) ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
    return file ? LLVMDIFileGetFilename(file, &(unsigned){0}) : report->source;
}

/* "file:line:column", as a new string. */
static char *place(const struct report *report, LLVMMetadataRef location)
{
    if (!line_of(location))
        return format("%s", report->source);
    return format("%s:%u:%u", file_of(report, location), line_of(location),
                  LLVMDILocationGetColumn(location));
}

/* Adds a line to a finding. Takes `message` over. */
static void say(const struct report *report, struct finding *finding, LLVMMetadataRef location,
                char *message)
{
    char *before = finding->text, *where = place(report, location);
    finding->text = format("%s%s: %s\n", before ? before : "", where, message);
    free(before);
    free(where);
    free(message);
}

/* Starts a finding with its warning and the calls that lead there. Takes `message` over. */
static struct finding *warn(const struct report *report, LLVMMetadataRef location, char *message)
{
    struct finding *finding = allocate(1, sizeof *finding);
    say(report, finding, location, message);
    for (LLVMMetadataRef call; location && (call = LLVMDILocationGetInlinedAt(location));) {
        location = call;
        say(report, finding, call, format("note: reached through this call"));
    }
    /* After #line or #include, nothing else would say which of the user's files this is about. */
    if (strcmp(basename(file_of(report, location)), basename(report->source)) != 0)
        say(report, finding, NULL, format("note: found while checking this file"));
    finding->line = line_of(location);
    return finding;
}

static void free_finding(struct finding *finding)
{
    free(finding->key);
    free(finding->text);
    free(finding);
}

/* Keeps a finding unless the same two places gave one before. */
static void keep(struct report *report, struct finding *finding, LLVMMetadataRef first,
                 LLVMMetadataRef second)
{
    char *a = place(report, first), *b = place(report, second);
    finding->key = format("%s %s", a, b);
    free(a);
    free(b);

    struct finding *earlier;
    HASH_FIND_STR(report->findings, finding->key, earlier);
    if (earlier)
        free_finding(finding);
    else
        HASH_ADD_STR(report->findings, key, finding);
}

/* Clang puts a loop's branch at its keyword, so the comparison is the better place, unless that was
 * computed earlier and only used here. */
static LLVMMetadataRef condition_location(LLVMValueRef branch)
{
    LLVMValueRef condition = LLVMGetOperand(branch, 0);
    LLVMMetadataRef own = LLVMInstructionGetDebugLoc(branch);
    if (!own || LLVMGetPreviousInstruction(branch) != condition)
        return own;
    LLVMMetadataRef exact = LLVMInstructionGetDebugLoc(condition);
    bool is_here = line_of(exact) && line_of(exact) >= line_of(own) &&
                   LLVMDILocationGetInlinedAt(exact) == LLVMDILocationGetInlinedAt(own);
    return is_here ? exact : own;
}

/* The loop's keyword, which clang records on the back edge; for a goto, the jump itself. */
static LLVMMetadataRef loop_location(LLVMValueRef back_edge)
{
    static const char name[] = "llvm.loop";
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(back_edge));
    LLVMValueRef loop =
        LLVMGetMetadata(back_edge, LLVMGetMDKindIDInContext(context, name, strlen(name)));
    if (loop && LLVMGetNumOperands(loop) > 1) {
        LLVMMetadataRef start = LLVMValueAsMetadata(LLVMGetOperand(loop, 1));
        if (LLVMGetMetadataKind(start) == LLVMDILocationMetadataKind)
            return start;
    }
    return LLVMInstructionGetDebugLoc(back_edge);
}

void report_barrier(struct report *report, LLVMValueRef barrier, LLVMValueRef branch,
                    LLVMValueRef origin, bool in_loop)
{
    int length;
    const char *name = builtin_name(barrier, &length);
    LLVMMetadataRef at = LLVMInstructionGetDebugLoc(barrier), cause = condition_location(branch);
    struct finding *finding =
        warn(report, at,
             format("warning: %.*s() may not be reached by all work-items of a group, in %s '%s' "
                    "[divergent-barrier]",
                    length, name, kind_of(report->function), name_of(report->function)));
    say(report, finding, cause, format("note: this condition may differ between work-items"));

    name = builtin_name(origin, &length);
    say(report, finding, LLVMInstructionGetDebugLoc(origin),
        length ? format("note: it depends on %.*s(), called here", length, name)
               : format("note: it depends on this atomic operation"));
    say(report, finding, cause, format("note: %s", in_loop ? loop_advice : branch_advice));
    keep(report, finding, at, cause);
}

void report_spin(struct report *report, LLVMValueRef back_edge, LLVMValueRef poll)
{
    LLVMMetadataRef at = loop_location(back_edge), cause = LLVMInstructionGetDebugLoc(poll);
    struct finding *finding =
        warn(report, at,
             format("warning: this loop may wait for ever for another work-item, in %s '%s' "
                    "[spin-wait]",
                    kind_of(report->function), name_of(report->function)));
    say(report, finding, cause,
        format("note: its condition reads this, which only another work-item's store can change"));
    say(report, finding, at, format("note: %s", spin_advice));
    keep(report, finding, cause, NULL);
}

static int by_line(const struct finding *a, const struct finding *b)
{
    return (a->line > b->line) - (a->line < b->line);
}

size_t report_finish(struct report *report, bool verbose)
{
    size_t count = HASH_COUNT(report->findings);
    HASH_SORT(report->findings, by_line);
    struct finding *finding = report->findings;
    HASH_CLEAR(hh, report->findings);
    while (finding) {
        struct finding *next = finding->hh.next;
        fputs(finding->text, stdout);
        free_finding(finding);
        finding = next;
    }
    if (verbose)
        printf("%s: checked %s '%s': barriers %zu, loops %zu, findings %zu\n", report->source,
               kind_of(report->function), name_of(report->function), report->barriers,
               report->loops, count);
    return count;
}
