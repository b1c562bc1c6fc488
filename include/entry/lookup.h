/* The dlsym hook. This header is read by the assembler too.
 *
 * dlsym finds the caller's scope, and the meaning of RTLD_NEXT, from its return address. So the
 * hook must jump to the real one and not call it. No C compiler promises that under every CFLAGS,
 * which is why trampoline.S exists. */
#ifndef CLAUTOFLUSH_ENTRY_LOOKUP_H
#define CLAUTOFLUSH_ENTRY_LOOKUP_H

#include "os/dlsym.h"

#ifndef __ASSEMBLER__
/* The function that the trampoline is to jump to with these arguments. */
dlsym_function lookup_route(void *handle, const char *name);
#endif

#endif
