/* The observers, and which of them keeps its notes where. See model/observer.h. */
#ifndef CLAUTOFLUSH_OBSERVERS_OBSERVERS_H
#define CLAUTOFLUSH_OBSERVERS_OBSERVERS_H

#include "log/options.h"
#include "model/thread.h"

enum { HANGS_NOTES, FINDINGS_NOTES };

/* Their bits in thread_detours. */
enum {
    DETOUR_WATCH_DOZES = DETOUR_OBSERVER,
    DETOUR_FINDINGS = DETOUR_OBSERVER << 1,
    DETOUR_FIRST_COMMAND = DETOUR_OBSERVER << 2,
};

static inline bool findings_are_sought(void)
{
    return options.mode != MODE_OFF &&
           (options.mode == MODE_CHECK || options.log >= LOG_INFO || options.error_exitcode);
}

/* Each adds its hooks, if the options ask for it. */
void kernels_start(void);
void hangs_start(void);
void findings_start(void);

/* As observers_exit() and observers_unload(). */
void findings_exit(bool saw_opencl, bool records_are_whole);
void findings_unload(bool records_are_whole);

#endif
