/* The stage, as the tests use it. Run as `PROGRAM NAME`, a scenario prints "ready" once OpenCL is
 * set up and "right" at the end. On the simulated driver, that line goes on with the queue of each
 * flush that was not the scenario's own. STAGE_WORK may name a kind of work other than kernels. */
#ifndef SUPPORT_STAGE_H
#define SUPPORT_STAGE_H

#include "../../shim/probe/scenarios/stage.h"
#include "sim/sim.h"

extern char **arguments;              /* those after the scenario's name */
extern const struct sim_control *sim; /* NULL on a real driver */

#endif
