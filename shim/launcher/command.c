/* The command line. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "launcher.h"
#include "log/variables.h"

static const char usage[] =
    "Usage: clautoflush [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
    "  or:  clautoflush [OPTION]... --probe[=FILE]\n"
    "Run an OpenCL program, inserting the clFlush calls that it forgot.\n"
    "\n"
    "  --mode=MODE          fix (default); check: report, insert nothing;\n"
    "                       eager: flush after every enqueue;\n"
    "                       serial: wait after each launch, to see which one hangs;\n"
    "                       off: pass every call straight to the driver\n"
    "  --delay-ms=N         flush work left unflushed for N ms (0: never); by\n"
    "                       default 700, and 10 once the program relies on it\n"
    "  --flush-every=N      flush a queue that holds N unflushed commands\n"
    "  --rules=NAME         use these rules, whatever the driver is called\n"
    "  --grace-ms=N         in check mode, wait N ms for the program's own flush\n"
    "                       before judging (default 1000)\n"
    "  --log=LEVEL          quiet; warn (default): own trouble and hang reports;\n"
    "                       notice: also that it is active, and its first needed flush;\n"
    "                       info: each missing flush, and a summary; trace: the calls\n"
    "  -q, -v               --log=quiet, --log=info\n"
    "  --log-file=PATH      append to PATH instead of stderr; %p is the process id,\n"
    "                       and %q{VAR} is the value of a variable\n"
    "  --log-format=FORMAT  text (default); json: one object a line\n"
    "  --error-exitcode=N   exit with N instead of 0 if any process missed a flush\n"
    "  --suppress=FILE      silence the findings that FILE lists as ID:GLOB\n"
    "  --hang-after=S       explain a wait that lasts S seconds (default 30; 0: never)\n"
    "  --on-hang=ACTION     report (default); abort\n"
    "  --dump-signal=NAME   print the present state at this signal, such as USR1\n"
    "  --kernel-dir=PATH    save kernel sources in PATH, for clautoflush-lint\n"
    "\n"
    "  --require-opencl     fail if no process enqueued a command\n"
    "  --probe[=FILE]       test this machine's drivers instead of running a program;\n"
    "                       FILE is a driver to open without a loader\n"
    "  -h, --help           show this text\n"
    "  --version            show the version\n"
    "\n"
    "Each option of the first group sets a variable: --delay-ms sets\n"
    "CLAUTOFLUSH_DELAY_MS, and so on.\n"
    "The exit status is the program's, or 125 if clautoflush failed, 126 if the\n"
    "program cannot be run, and 127 if it was not found.\n";

/* Which variables were set by an option, so that a complaint names what the user typed. */
static bool given[VARIABLE_COUNT];

static _Noreturn void print_and_exit(const char *text)
{
    if (fputs(text, stdout) == EOF || fflush(stdout) == EOF)
        fail(LAUNCHER_FAILED, "cannot write to stdout: %s", strerror(errno));
    _exit(0);
}

/* Takes --option=VALUE or --option VALUE, and returns the last word that it used. */
static char **take_option(char **word)
{
    size_t length = strcspn(*word, "=");
    for (size_t i = 0; i < VARIABLE_COUNT; i++) {
        const char *option = variables[i].option;
        if (strlen(option) != length || strncmp(option, *word, length) != 0)
            continue;
        const char *value = (*word)[length] ? *word + length + 1 : *++word;
        if (!value)
            fail(LAUNCHER_FAILED, "%s needs a value; try --help", option);
        set_variable(variables[i].name, value);
        given[i] = true;
        return word;
    }
    fail(LAUNCHER_FAILED, "unknown option %.*s; try --help", (int)length, *word);
}

/* A path is passed on as absolute, so that processes started in other folders agree on it. */
static void check_variable(const struct variable *variable, const char *source)
{
    const char *text = getenv(variable->name);
    size_t length = 0;
    if (text)
        text = trim(text, &length);
    if (!length)
        return;
    char *value = formatted("%.*s", (int)length, text);
    if (!variable->parse(variable, value, length))
        fail(LAUNCHER_FAILED, "%s=\"%.64s\": expected %s", source, value, variable->valid);
    set_variable(variable->name, variable->path ? *variable->path : value);
    free(value);
}

struct command command_parse(char **words)
{
    struct command command = {0};
    for (; *words && **words == '-' && (*words)[1]; words++) {
        if (!strcmp(*words, "--")) {
            words++;
            break;
        }
        if (!strcmp(*words, "-h") || !strcmp(*words, "--help"))
            print_and_exit(usage);
        else if (!strcmp(*words, "--version"))
            print_and_exit("clautoflush " VERSION "\n");
        else if (!strcmp(*words, "-q"))
            set_variable("CLAUTOFLUSH_LOG", "quiet");
        else if (!strcmp(*words, "-v"))
            set_variable("CLAUTOFLUSH_LOG", "info");
        else if (!strcmp(*words, "--require-opencl"))
            command.require_opencl = true;
        else if (!strcmp(*words, "--probe"))
            command.probe = true;
        else if (!strncmp(*words, "--probe=", strlen("--probe=")))
            command.driver = *words + strlen("--probe=");
        else
            words = take_option(words);
    }
    command.program = words;
    command.probe |= command.driver != NULL;
    if (command.driver && !*command.driver)
        fail(LAUNCHER_FAILED, "--probe= needs a driver's file; try --help");

    for (size_t i = 0; i < VARIABLE_COUNT; i++)
        check_variable(&variables[i], given[i] ? variables[i].option : variables[i].name);
    options_load();
    if (command.probe && *words)
        fail(LAUNCHER_FAILED, "--probe runs no program, but %s was given; try --help", *words);
    if (!command.probe && !*words)
        fail(LAUNCHER_FAILED, "no program to run; try --help");
    return command;
}
