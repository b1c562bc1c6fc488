#include "compile/compile.h"

#include "compile/clang.h"
#include "compile/errors.h"
#include "compile/nesting.h"
#include "input/options.h"

#include <llvm-c/BitReader.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Clang's built-in declarations lack the vendors' extensions, though it defines their macros. Its
 * header has many of them, but takes several times as long to read as a usual kernel. */
static void add_whole_header(struct list *options)
{
    static const char *const words[] = {"-cl-no-stdinc", "-include", "opencl-c.h"};
    for (size_t i = 0; i < COUNT(words); i++)
        list_push(options, format("%s", words[i]));
}

/* Returns new strings. `version` is a -cl-std option, or NULL. */
static struct list options_for(const struct unit *unit, const char *version, bool whole_header,
                               const struct list *extra)
{
    struct list options = {0};
    if (whole_header)
        add_whole_header(&options);
    LIST_EACH (const char *, option, unit->options)
        list_push(&options, format("%s", option));
    LIST_EACH (const char *, option, *extra)
        list_push(&options, format("%s", option));
    if (version)
        list_push(&options, format("%s", version));
    options_define_device(&options);
    return options;
}

static bool is_within_limits(const struct unit *unit)
{
    struct list options = options_for(unit, NULL, false, &(struct list){0});
    char *text = clang_preprocess(unit, &options);
    bool ok = text && nesting_is_within_limits(text, unit->source);
    free(text);
    list_free_with_items(&options);
    return ok;
}

static struct attempt try_once(const struct unit *unit, const char *version, bool whole_header,
                               const struct list *extra)
{
    struct list options = options_for(unit, version, whole_header, extra);
    struct attempt attempt = clang_run(unit, &options);
    list_free_with_items(&options);
    return attempt;
}

/* If vendors' names are missing, tries clang's header, and then makes up what that lacks too. */
static struct attempt try_version(const struct unit *unit, const char *version)
{
    enum { MAX_TRIES = 5 };
    struct list declarations = {0};
    struct attempt attempt = try_once(unit, version, false, &declarations);
    for (int tries = 1; tries < MAX_TRIES && attempt.errors; tries++) {
        if (attempt.compiled || !errors_want_vendor(attempt.errors))
            break;
        if (tries > 1)
            errors_declare_vendors(attempt.errors, &declarations);
        attempt_free(&attempt);
        attempt = try_once(unit, version, true, &declarations);
    }
    list_free_with_items(&declarations);
    return attempt;
}

static struct attempt try_versions(const struct unit *unit)
{
    struct attempt attempt = try_version(unit, NULL);
    if (attempt.compiled || !attempt.errors)
        return attempt;
    bool is_newer = false;
    if (!options_version(&unit->options)) {
        struct attempt newer = try_version(unit, "-cl-std=CL2.0");
        is_newer = newer.errors && errors_count(newer.errors) < errors_count(attempt.errors);
        attempt_free(is_newer ? &attempt : &newer);
        if (is_newer)
            attempt = newer;
    }
    if (attempt.compiled)
        complain("%s: checked with -cl-std=CL2.0, since it is not OpenCL C 1.2", unit->source);
    else
        errors_explain(unit, attempt.errors, is_newer);
    return attempt;
}

/* Without a handler, LLVM exits on bitcode that it cannot read. */
static void show_llvm_error(LLVMDiagnosticInfoRef diagnostic, void *unused)
{
    (void)unused;
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *message = LLVMGetDiagInfoDescription(diagnostic);
    complain("%s", message);
    LLVMDisposeMessage(message);
}

static LLVMModuleRef read_bitcode(LLVMContextRef context, const char *source, int file)
{
    LLVMModuleRef module = NULL;
    size_t size = lseek(file, 0, SEEK_END);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes != MAP_FAILED) {
        LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bytes, size, source, 0);
        LLVMContextSetDiagnosticHandler(context, show_llvm_error, NULL);
        LLVMParseBitcodeInContext2(context, buffer, &module);
        LLVMDisposeMemoryBuffer(buffer);
        munmap(bytes, size);
    }
    if (!module)
        complain("%s: not checked: cannot read the output of %s", source, LINT_CLANG);
    return module;
}

LLVMModuleRef compile(LLVMContextRef context, const char *source, const struct list *given)
{
    LLVMModuleRef module = NULL;
    struct unit unit;
    if (unit_open(&unit, source, given) && is_within_limits(&unit)) {
        struct attempt attempt = try_versions(&unit);
        if (attempt.compiled)
            module = read_bitcode(context, source, attempt.bitcode);
        attempt_free(&attempt);
    }
    unit_free(&unit);
    return module;
}
