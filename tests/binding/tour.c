/* tour STEP...: loads libraries and visits OpenCL through them. Built with visitor.c and without.
 *   local:FILE  global:FILE   dlopen
 *   close                     closes the last of those
 *   lookups:FILE              visits by dlsym in that file
 *   plug-in:FILE              has that file visit
 *   symbols                   visits by the program's own symbols
 *   careful  idle  forgetful  set the manner of the next visits
 *   set:NAME=VALUE            sets a variable */
#include <dlfcn.h>

static void *library;

#define CL(name) ((__typeof__(name) *)dlsym(library, #name))
#define visit visit_by_lookups
#include "visit.h"
#undef visit

__attribute__((weak)) void visit(enum manner manner);

static void take(const char *verb, char *argument)
{
    static enum manner manner;
    if (argument && strcmp(verb, "set") != 0)
        CHECK((library = dlopen(argument, RTLD_NOW | (strcmp(verb, "global") ? 0 : RTLD_GLOBAL))));

    if (!strcmp(verb, "close"))
        CHECK(dlclose(library) == 0);
    else if (!strcmp(verb, "lookups"))
        visit_by_lookups(manner);
    else if (!strcmp(verb, "plug-in"))
        CL(visit)(manner);
    else if (!strcmp(verb, "symbols") && visit)
        visit(manner);
    else if (!strcmp(verb, "careful"))
        manner |= CAREFUL;
    else if (!strcmp(verb, "idle"))
        manner |= IDLE;
    else if (!strcmp(verb, "forgetful"))
        manner = 0;
    else if (!strcmp(verb, "set") && argument)
        CHECK(putenv(argument) == 0);
    else
        CHECK(!strcmp(verb, "local") || !strcmp(verb, "global"));
}

int main(int count, char **steps)
{
    for (int i = 1; i < count; i++) {
        char *argument = steps[i], *verb = strsep(&argument, ":");
        take(verb, argument);
    }
    puts("right");
}
