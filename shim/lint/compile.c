#include "compile.h"

#include "options.h"

#include <errno.h>
#include <fcntl.h>
#include <llvm-c/BitReader.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const command[] = {
    LINT_CLANG, "-xcl", "--target=spir64", "-cl-std=CL1.2", "-w", "-c", "-emit-llvm", "-o-",
    /* With no directory to cut off, locations name each file as the user did. */
    "-gline-tables-only", "-fdebug-compilation-dir=.",
    /* -O0 would drop the bodies of `inline` functions, so ask for -O1 and run none of it. */
    "-O1", "-Xclang", "-disable-llvm-passes",
    /* Lifetime markers route every break and return through shared clean-up blocks. */
    "-Xclang", "-disable-lifetime-markers"};

/* Clang's built-in declarations lack the vendors' extensions, though it defines their macros. Its
 * header has them, but takes several times as long to read as a usual kernel. */
static const char *const whole_header[] = {"-cl-no-stdinc", "-include", "opencl-c.h"};

/* Only a `last` try explains a failure. */
static bool run_clang(const char *source, struct list *arguments, int output, bool last)
{
    list_push(arguments, NULL);
    char *const *words = (char *const *)arguments->items;
    arguments->count--;

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!last)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    int error = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);

    int status = 0;
    if (!error && waitpid(child, &status, 0) < 0)
        error = errno;
    bool ok = !error && status == 0;
    if (ok || !last)
        return ok;
    if (error)
        complain("%s: cannot run %s: %s", source, words[0], strerror(error));
    else if (WIFSIGNALED(status))
        complain("%s: not checked: clang died (%s)", source, strsignal(WTERMSIG(status)));
    else
        complain("%s: not checked: it does not compile (build options go after --)", source);
    return false;
}

static void add_words(struct list *arguments, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        list_push(arguments, format("%s", words[i]));
}

static bool write_bitcode(const char *source, struct list *arguments, int output)
{
    struct stat file;
    bool can_reread = stat(source, &file) == 0 && S_ISREG(file.st_mode);
    if (can_reread && run_clang(source, arguments, output, false))
        return true;
    add_words(arguments, whole_header, COUNT(whole_header));
    return run_clang(source, arguments, output, true);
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

LLVMModuleRef compile(LLVMContextRef context, const char *source, const struct list *options)
{
    int bitcode = memfd_create("bitcode", MFD_CLOEXEC);
    if (bitcode < 0) {
        complain("%s: no room for clang's output: %s", source, strerror(errno));
        return NULL;
    }

    LLVMModuleRef module = NULL;
    struct list arguments = {0};
    add_words(&arguments, command, COUNT(command));
    if (options_collect(source, options, &arguments)) {
        list_push(&arguments, options_plain_path(source));
        if (write_bitcode(source, &arguments, bitcode))
            module = read_bitcode(context, source, bitcode);
    }
    list_free_with_items(&arguments);
    close(bitcode);
    return module;
}
