#include "compile/clang.h"

#include "input/options.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const command[] = {
    LINT_CLANG, "-xcl", "--target=spir64", "-cl-std=CL1.2", "-c", "-emit-llvm", "-o-", "-w",
    "-fno-caret-diagnostics", "-fno-spell-checking", "-ferror-limit=500", "-cl-kernel-arg-info",
    /* With no directory to cut off, locations name each file as the user did. */
    "-gline-tables-only", "-fdebug-compilation-dir=.",
    /* -O0 would drop the bodies of `inline` functions, so ask for -O1 and run none of it. */
    "-O1", "-Xclang", "-disable-llvm-passes",
    /* Lifetime markers route every break and return through shared clean-up blocks. */
    "-Xclang", "-disable-lifetime-markers"};

/* Returns 0 or an errno. */
static int spawn(const char *source, const struct list *options, int output, int errors,
                 int *status)
{
    struct list words = {0};
    for (size_t i = 0; i < COUNT(command); i++)
        list_push(&words, (char *)command[i]);
    LIST_EACH (char *, option, *options)
        list_push(&words, option);
    char *path = options_plain_path(source);
    list_push(&words, path);
    list_push(&words, NULL);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, LINT_CLANG, &actions, NULL, (char **)words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (!error && waitpid(child, status, 0) < 0)
        error = errno;
    list_free(&words);
    free(path);
    return error;
}

struct attempt clang_run(const char *source, const struct list *options)
{
    struct attempt attempt = {.bitcode = memfd_create("bitcode", MFD_CLOEXEC)};
    FILE *errors = attempt.bitcode < 0 ? NULL : fdopen(memfd_create("errors", MFD_CLOEXEC), "r");
    int status = 0;
    int error = errors ? spawn(source, options, attempt.bitcode, fileno(errors), &status) : errno;
    if (error || !errors) {
        complain("%s: cannot run %s: %s", source, LINT_CLANG, strerror(error));
    } else if (WIFSIGNALED(status)) {
        complain("%s: not checked: clang died (%s)", source, strsignal(WTERMSIG(status)));
    } else {
        fseek(errors, 0, SEEK_SET);
        attempt.errors = read_text(errors);
        attempt.compiled = status == 0;
    }
    if (errors)
        fclose(errors);
    return attempt;
}

void attempt_free(struct attempt *attempt)
{
    if (attempt->bitcode >= 0)
        close(attempt->bitcode);
    free(attempt->errors);
}
