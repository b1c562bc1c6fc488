#include "input/command.h"

#include "input/options.h"
#include "input/stated.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: clautoflush-lint [OPTION]... FILE|DIR... [-- BUILD-OPTIONS]\n"
    "Finds what may hang an OpenCL C kernel, without running it:\n"
    "  divergent-barrier    a barrier that only some work-items of a group reach\n"
    "  divergent-sub-group  a sub-group function that only part of a sub-group reaches\n"
    "  spin-wait            a loop that only another work-item's store can end\n"
    "  endless-loop         a loop whose counter cannot move, or whose test is always true\n"
    "\n"
    "A folder is searched for *.cl and *.opencl. BUILD-OPTIONS are clBuildProgram's\n"
    "(-D, -I, -cl-std=), and follow any that clautoflush --kernel-dir saved with a file.\n"
    "Kernels are judged under the launches that it saved, or under the one stated here:\n"
    "  --local-size=X[,Y[,Z]]\n"
    "  --global-size=X[,Y[,Z]]\n"
    "  --global-offset=X[,Y[,Z]]\n"
    "  --arg=NAME=INTEGER    the value of a kernel's parameter; may be repeated\n"
    "\n"
    "  -include FILE         read FILE before each source\n"
    "  --format=text|json\n"
    "  -v, --verbose         name each kernel checked\n"
    "  -h, --help            show this text\n"
    "  --version\n"
    "\n"
    "// NOLINT silences a line, and // NOLINTNEXTLINE the next.\n"
    "Exit status: 0 clean, 1 findings, 2 something was not checked, or nothing was.\n";

static _Noreturn void print_and_exit(const char *text)
{
    fputs(text, stdout);
    exit(fflush(stdout) == 0 ? STATUS_CLEAN : STATUS_TROUBLE);
}

/* The value of the option `name` if that is what `**words` is, after = or as the next word. */
static char *value_of(char ***words, const char *name)
{
    char *word = **words;
    if (!starts_with(word, name))
        return NULL;
    char *rest = word + strlen(name);
    if (*rest)
        return *rest == '=' ? rest + 1 : NULL;
    if (!(*words)[1] || strcmp((*words)[1], "--") == 0) {
        complain("%s needs a value; see --help", name);
        exit(STATUS_TROUBLE);
    }
    return *++*words;
}

static bool read_format(struct command *command, const char *name)
{
    command->json = strcasecmp(name, "json") == 0;
    if (command->json || strcasecmp(name, "text") == 0)
        return true;
    complain("--format needs text or json, not '%s'", name);
    return false;
}

/* Leaves `*words` at the last word that it has used. */
static bool read_option(struct command *command, char ***words, struct list *build)
{
    static const struct {
        const char *option, *field;
    } sizes[] = {
        {"--local-size", "local"}, {"--global-size", "global"}, {"--global-offset", "offset"}};
    char *word = **words, *value;
    if (!strcmp(word, "-h") || !strcmp(word, "--help"))
        print_and_exit(usage);
    if (!strcmp(word, "--version"))
        print_and_exit("clautoflush-lint " VERSION " (LLVM " LLVM_VERSION_STRING ")\n");
    if (!strcmp(word, "-v") || !strcmp(word, "--verbose"))
        return command->verbose = true;
    for (size_t i = 0; i < COUNT(sizes); i++)
        if ((value = value_of(words, sizes[i].option)))
            return state_sizes(command->launch, sizes[i].field, sizes[i].option, value);
    if ((value = value_of(words, "--arg")))
        return state_argument(command->launch, value);
    if ((value = value_of(words, "--format")))
        return read_format(command, value);
    if ((value = value_of(words, "-include")) || (value = value_of(words, "--include"))) {
        list_push(build, "-include");
        list_push(build, value);
        return true;
    }
    complain("unknown option '%s'; build options go after --, and see --help", word);
    return false;
}

void command_read(struct command *command, int argc, char **argv)
{
    *command = (struct command){.launch = must(json_object())};
    struct list build = {0};
    bool ok = true;
    char **words = argv + (argc > 0);
    for (; ok && *words && strcmp(*words, "--") != 0; words++) {
        if (**words == '-')
            ok = read_option(command, &words, &build);
        else
            list_push(&command->paths, *words);
    }
    if (ok && !command->paths.count) {
        fputs(usage, stderr);
        ok = false;
    }
    while (ok && *words && *++words)
        list_push(&build, *words);
    ok = ok && options_translate("the command line", &build, NULL, &command->options);
    list_free(&build);
    if (!ok)
        exit(STATUS_TROUBLE);
}

void command_free(struct command *command)
{
    list_free(&command->paths);
    list_free_with_items(&command->options);
    json_decref(command->launch);
}
