/* Intel's FPGA runtime, Beignet, ANGLE and Vivante. By their source, clFlush waits until the queue
 * has got somewhere, which on an FPGA can take a kernel that the program has yet to launch. So the
 * program's threads never make one of ours. */
#include "drivers/rules.h"

static enum flush_plan plan_flush(const struct queue *queue)
{
    enum flush_plan plan = cautious_operations.plan_flush(queue);
    return plan == FLUSH_HERE ? FLUSH_ELSEWHERE : plan;
}

void waiting_flush_adapt(struct driver *driver)
{
    driver->operations.puts_off_release = NULL;
    driver->operations.plan_flush = plan_flush;
    driver->operations.flush = plain_flush;
    driver->operations.may_flush_blindly = flush_blindly_if_no_gates;
}
