#include "compile.h"

#include "options.h"

#include <errno.h>
#include <llvm-c/BitReader.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

static bool run_clang(const char *source, char *const arguments[], int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);

    int status = 0;
    if (!error && waitpid(child, &status, 0) < 0)
        error = errno;
    if (error)
        complain("%s: cannot run %s: %s", source, arguments[0], strerror(error));
    else if (WIFSIGNALED(status))
        complain("%s: not checked: clang died (%s)", source, strsignal(WTERMSIG(status)));
    else if (status != 0)
        complain("%s: not checked: it does not compile (build options go after --)", source);
    return !error && status == 0;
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
    for (size_t i = 0; i < COUNT(command); i++)
        list_push(&arguments, format("%s", command[i]));
    if (options_collect(source, options, &arguments)) {
        list_push(&arguments, options_plain_path(source));
        list_push(&arguments, NULL);
        if (run_clang(source, (char *const *)arguments.items, bitcode))
            module = read_bitcode(context, source, bitcode);
    }
    list_free_with_items(&arguments);
    close(bitcode);
    return module;
}
