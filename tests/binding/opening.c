/* opening LIBRARY...: opens each loader in turn, uses it through dlsym, and closes it. */
#include <dlfcn.h>

static void *library;

#define CL(name) ((__typeof__(name) *)dlsym(library, #name))
#include "forget.h"

int main(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        CHECK((library = dlopen(arguments[i], RTLD_NOW)));
        forget();
        CHECK(!dlerror() && dlclose(library) == 0);
    }
}
