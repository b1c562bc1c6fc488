/* Only glibc tells an exit handler the status. Elsewhere this is left to the launcher.
 *
 * The handler must come after every other, and after the library's destructor. Handlers run in the
 * reverse order of their registration, so for a preload, which registers before main, it does. A
 * layer is loaded later, and its handler runs too early; then the destructor registers it again. */
#include "findings/exit_status.h"

#include <stdlib.h>
#include <unistd.h>

#include "findings/finding.h"

#ifdef __GLIBC__
static bool finished, ran_too_early;

static void replace_status(int status, UNUSED void *unused)
{
    ran_too_early = !finished;
    if (finished && status % 256 == 0 && finding_count) {
        fcloseall(); /* this flushes as exit does, without waiting for a stream's lock */
        _exit((int)options.error_exitcode);
    }
}

void exit_status_start(void)
{
    if (options.error_exitcode)
        on_exit(replace_status, NULL);
}

void exit_status_finish(void)
{
    finished = true;
    if (ran_too_early)
        on_exit(replace_status, NULL);
}
#else
void exit_status_start(void)
{
}

void exit_status_finish(void)
{
}
#endif
