/* Decides what to run, and runs it. */
#include <stdlib.h>
#include <unistd.h>

#include "findings/suppress.h"
#include "launcher.h"

/* A script with no #! line is for the shell. glibc's execvp knows that, but musl's does not. */
static void execute_by_shell(char **program)
{
    size_t count = 0;
    while (program[count])
        count++;
    char *prefix[] = {"sh", "-c", "exec \"$0\" \"$@\""};
    char **words = calloc(COUNT(prefix) + count + 1, sizeof *words);
    if (!words)
        return;
    memcpy(mempcpy(words, prefix, sizeof prefix), program, count * sizeof *words);
    execv("/bin/sh", words);
    free(words);
}

void execute(char **program)
{
    set_variable(LAUNCHED_VARIABLE, formatted("%d", getpid()));
    execvp(*program, program);
    int error = errno;
    if (error == ENOEXEC)
        execute_by_shell(program);
    if (error == ENOENT || error == ENOTDIR)
        fail(NOT_FOUND, "%s: not found", *program);
    fail(CANNOT_RUN, "%s: %s", *program, strerror(error));
}

static _Noreturn void probe(const char *library, const char *driver)
{
    char *path = formatted("%s/clautoflush-probe", own_folder());
    execl(path, path, library, driver, (char *)NULL);
    fail(LAUNCHER_FAILED, "--probe needs %s, which %s%s", path,
         errno == ENOENT ? "is not installed" : "cannot be run: ",
         errno == ENOENT ? "" : strerror(errno));
}

static void refuse(const char *complaint)
{
    fail(LAUNCHER_FAILED, "%s", complaint);
}

int main(int argc, char **argv)
{
    struct command command = command_parse(argv + (argc > 0));
    const char *library = find_library();
    if (options.suppress)
        suppress_load(options.suppress, refuse);
    if (command.probe)
        probe(library, command.driver);
    preload(library);
    const char *mode = getenv("CLAUTOFLUSH_MODE");
    if (options.error_exitcode && (!mode || !*mode))
        log_warn("without --mode=check, --error-exitcode judges by rules that can blame a valid "
                 "program; --mode=fix keeps them and silences this");
    if (!options.error_exitcode && !command.require_opencl)
        execute(command.program);

    hold_signals();
    verdict_prepare();
    int status = supervise(command.program);
    if (verdict_give(command.require_opencl) && status == 0)
        _exit(options.error_exitcode ? (int)options.error_exitcode : 1);
    end_like(status);
}
