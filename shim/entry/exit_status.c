#include "entry/exit_status.h"

#include <stdlib.h>
#include <unistd.h>

#include "findings/finding.h"

#ifdef __GLIBC__
static void replace_status(int status, UNUSED void *unused)
{
    if (status % 256 == 0 && finding_count) {
        fflush(NULL);
        _exit((int)options.error_exitcode);
    }
}
#endif

void exit_status_start(void)
{
#ifdef __GLIBC__
    /* Registered before main, so it runs after every handler and destructor of the program's. */
    if (options.error_exitcode)
        on_exit(replace_status, NULL);
#endif
}

void exit_status_finish(void)
{
}
