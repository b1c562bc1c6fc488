/* AMD/Xilinx XRT. It submits at once, and its clFlush is a clFinish, so it gets no flush of ours.
 */
#include "drivers/rules.h"

static enum flush_plan plan_flush(UNUSED const struct queue *queue)
{
    return FLUSH_NEEDLESS;
}

static bool never(void)
{
    return false;
}

void xrt_adapt(struct driver *driver)
{
    plain_adapt(driver);
    driver->operations.guesses = GUESS_NEVER;
    driver->operations.plan_flush = plan_flush;
    driver->operations.may_flush_blindly = never;
}
