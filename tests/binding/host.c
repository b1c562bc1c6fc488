/* host local|deepbind PLUG-IN...: knows no OpenCL. Opens, runs and closes each plug-in in turn. */
#include <dlfcn.h>
#include <string.h>

#include "check.h"

int main(int count, char **arguments)
{
    for (int i = 2; i < count; i++) {
        int scope = strcmp(arguments[1], "deepbind") == 0 ? RTLD_DEEPBIND : RTLD_LOCAL;
        void *plugin = dlopen(arguments[i], RTLD_NOW | scope);
        CHECK(plugin);
        ((void (*)(void))dlsym(plugin, "forget"))();
        CHECK(dlclose(plugin) == 0);
    }
}
