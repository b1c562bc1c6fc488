#include "owing.h"

__attribute__((constructor)) static void load(void)
{
    plugin_event("constructor");
}

__attribute__((destructor)) static void unload(void)
{
    plugin_event("destructor");
}
