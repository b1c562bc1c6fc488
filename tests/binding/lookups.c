/* lookups STEP...: prints what the dynamic linker answers, for comparison between runs.
 * Built as a program and as a plug-in. The steps:
 *   open:FILE  global:FILE  self         dlopen
 *   find:NAME  default:NAME  next:NAME   dlsym with the last handle, RTLD_DEFAULT or RTLD_NEXT
 *   fail                                 leaves an error unread
 *   call                                 calls a function that other preloads wrap
 *   move                                 goes on inside the plug-in that was opened last */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

static void show(const char *step, void *handle, const char *name)
{
    errno = EDOM;
    void *address = dlsym(handle, name);
    const char *number = errno == EDOM ? "errno kept" : "errno lost", *error = dlerror();
    Dl_info info = {.dli_fname = "NULL"};
    CHECK(!address || dladdr(address, &info));
    printf("%s\t%s\t%s\t%s\n", step, basename(info.dli_fname), number, error ? error : "no error");
}

static bool is(const char *step, const char *verb)
{
    return strncmp(step, verb, strlen(verb)) == 0;
}

void follow(char **steps);

void follow(char **steps)
{
    void *handle = NULL;
    for (const char *step; (step = *steps++);) {
        const char *name = strchr(step, ':') ? strchr(step, ':') + 1 : "";
        if (is(step, "open"))
            CHECK((handle = dlopen(name, RTLD_NOW)));
        else if (is(step, "global"))
            CHECK((handle = dlopen(name, RTLD_NOW | RTLD_GLOBAL)));
        else if (is(step, "self"))
            CHECK((handle = dlopen(NULL, RTLD_NOW)));
        else if (is(step, "fail"))
            CHECK(!dlopen("libnowhere.so", RTLD_NOW));
        else if (is(step, "call"))
            CHECK(getppid() >= 0);
        else if (is(step, "move")) {
            ((void (*)(char **))dlsym(handle, "follow"))(steps);
            return;
        } else
            show(step,
                 is(step, "find")   ? handle
                 : is(step, "next") ? RTLD_NEXT
                                    : RTLD_DEFAULT,
                 name);
    }
}

int main(int count, char **arguments)
{
    CHECK(count > 1);
    follow(arguments + 1);
}
