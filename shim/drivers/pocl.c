/* pocl. Its clFlush returns at once. Most of its devices need none, but the Level Zero one batches.
 */
#include "drivers/rules.h"

void pocl_adapt(struct driver *driver)
{
    plain_adapt(driver, "pocl");
    driver->operations.enqueue_1_1 = enqueue_1_1_without_wait;
}
