#include "compile/clang.h"

#include "input/files.h"

#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const command[] = {
    LINT_CLANG, "-xcl", "--target=spir64", "-cl-std=CL1.2", "-emit-llvm", "-o-", "-w",
    "-fno-caret-diagnostics", "-fno-spell-checking", "-ferror-limit=500", "-cl-kernel-arg-info",
    "-fno-crash-diagnostics",
    /* The limit that counts is MAX_NESTING. */
    "-fbracket-depth=2000",
    /* With no directory to cut off, locations name each file as the user did. */
    "-gline-tables-only", "-fdebug-compilation-dir=.",
    /* -O0 would drop the bodies of `inline` functions, so ask for -O1 and run none of it. */
    "-O1", "-Xclang", "-disable-llvm-passes",
    /* Lifetime markers route every break and return through shared clean-up blocks. */
    "-Xclang", "-disable-lifetime-markers"};

/* Clang expands the arguments of a macro in memory before it prints any of them. */
enum { MAX_PREPROCESSOR_MEGABYTES = 400 };

/* An expression of MAX_OPERATORS can take more than the usual stack. Clang inherits the limit. */
static void raise_stack_limit(void)
{
    const rlim_t wanted = 64 << 20;
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < wanted) {
        limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
        setrlimit(RLIMIT_STACK, &limit);
    }
}

/* Returns the child, or 0 once the reason is on stderr. */
static pid_t start(const struct unit *unit, const char *action, const struct list *options,
                   int output, int errors)
{
    struct list words = {0};
    for (size_t i = 0; i < COUNT(command); i++)
        list_push(&words, (char *)command[i]);
    list_push(&words, (char *)action);
    LIST_EACH (char *, option, *options)
        list_push(&words, option);
    list_push(&words, unit->path);
    list_push(&words, NULL);

    raise_stack_limit();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, LINT_CLANG, &actions, NULL, (char **)words.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    list_free(&words);
    if (error)
        complain("%s: cannot run %s: %s", unit->source, LINT_CLANG, strerror(error));
    return error ? 0 : child;
}

static int checked(int result)
{
    if (result < 0)
        err(STATUS_TROUBLE, "cannot run %s", LINT_CLANG);
    return result;
}

static FILE *new_file(void)
{
    return must(fdopen(checked(memfd_create("clang", MFD_CLOEXEC)), "r"));
}

static int wait_for(pid_t child)
{
    int status;
    checked(waitpid(child, &status, 0));
    return status;
}

struct attempt clang_run(const struct unit *unit, const struct list *options)
{
    struct attempt attempt = {.bitcode = checked(memfd_create("bitcode", MFD_CLOEXEC))};
    FILE *errors = new_file();
    pid_t child = start(unit, "-c", options, attempt.bitcode, fileno(errors));
    int status = child ? wait_for(child) : 0;
    if (WIFSIGNALED(status)) {
        complain("%s: not checked: clang died (%s)", unit->source, strsignal(WTERMSIG(status)));
    } else if (child) {
        fseek(errors, 0, SEEK_SET);
        attempt.errors = read_text(errors);
        attempt.compiled = status == 0;
    }
    fclose(errors);
    return attempt;
}

/* Reads the output of the preprocessor, and ends it if there is too much. */
static char *read_output(const struct unit *unit, pid_t child, FILE *output)
{
    rlim_t bytes = (rlim_t)MAX_PREPROCESSOR_MEGABYTES << 20;
    prlimit(child, RLIMIT_DATA, &(struct rlimit){bytes, bytes}, NULL);
    size_t size;
    char *text = read_limited(output, &size);
    if (size > MAX_FILE_SIZE)
        kill(child, SIGKILL);
    int status = wait_for(child);
    /* An error in the source gives 1, and compiling it will show that error. */
    if (size <= MAX_FILE_SIZE && WIFEXITED(status) && WEXITSTATUS(status) <= 1)
        return text;
    if (size > MAX_FILE_SIZE)
        complain(
            "%s: not checked: with its headers and macros it is larger than the limit of %d MB",
            unit->source, MAX_FILE_MEGABYTES);
    else
        complain("%s: not checked: clang's preprocessor died; its macros may nest too deep, or "
                 "need more than the limit of %d MB of memory",
                 unit->source, MAX_PREPROCESSOR_MEGABYTES);
    free(text);
    return NULL;
}

char *clang_preprocess(const struct unit *unit, const struct list *options)
{
    int ends[2];
    checked(pipe2(ends, O_CLOEXEC));
    FILE *output = must(fdopen(ends[0], "r")), *errors = new_file();
    pid_t child = start(unit, "-E", options, ends[1], fileno(errors));
    close(ends[1]);
    char *text = child ? read_output(unit, child, output) : NULL;
    fclose(output);
    fclose(errors);
    return text;
}

void attempt_free(struct attempt *attempt)
{
    if (attempt->bitcode >= 0)
        close(attempt->bitcode);
    free(attempt->errors);
}
