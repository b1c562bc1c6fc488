/* The probe's own process never calls OpenCL, since a driver may hang or crash. It starts itself
 * again for each job, and reads these lines among whatever the driver prints.
 *
 *   --list FILE                               a device line for each device, and the right line
 *   --run FILE DEVICE WORK SCENARIO LIBRARY   the ready line, and the right line
 *
 * FILE is a driver to open in place of the loader, unless it is empty. An empty SCENARIO only sets
 * the stage up. LIBRARY must have been preloaded, unless it is empty.
 * A child that cannot do its job at all prints why, and exits with PROBE_TROUBLE. */
#ifndef CLAUTOFLUSH_PROBE_CHILD_H
#define CLAUTOFLUSH_PROBE_CHILD_H

#define PROBE_TROUBLE 125

#define CHILD_LIST "--list"
#define CHILD_RUN "--run"

/* Followed by DEVICE, the device's name, its platform's name and its version, each after a tab. */
#define DEVICE_LINE "probe: device"
#define READY_LINE "probe: ready"
#define RIGHT_LINE "probe: right"

/* Both return the exit status. */
int child_list(const char *file);
int child_run(const char *file, const char *device_id, const char *work, const char *scenario,
              const char *library);

#endif
