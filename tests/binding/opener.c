/* opener [FILLER...] PLUG-IN: knows no OpenCL. It opens the plug-in, calls its `run`, and closes
 * it. Before that it opens each filler, of which the last must find no room. */
#include <dlfcn.h>

#include "check.h"

int main(int count, char **arguments)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    void *filler = NULL;
    for (int i = 1; i < count - 1; i++)
        filler = dlopen(arguments[i], RTLD_NOW);
    CHECK(!filler);

    void *plugin = dlopen(arguments[count - 1], RTLD_NOW);
    CHECK(plugin);
    ((void (*)(void))dlsym(plugin, "run"))();
    CHECK(dlclose(plugin) == 0);
}
