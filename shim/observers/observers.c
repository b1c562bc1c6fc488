/* Joins the observers to the cure. */
#include "observers/observers.h"

#include "findings/exit_status.h"

void observers_load(void)
{
    exit_status_start();
}

/* Findings come last, since their `queried` hook may drop the lock. */
void observers_start(void)
{
    kernels_start();
    hangs_start();
    findings_start();
}

void observers_exit(bool saw_opencl, bool records_are_whole)
{
    findings_exit(saw_opencl, records_are_whole);
}

void observers_unload(bool records_are_whole)
{
    findings_unload(records_are_whole);
    exit_status_finish();
}
