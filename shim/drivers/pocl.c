/* pocl. Its clFlush returns at once. Its CPU devices submit at once, but its Level Zero one
 * batches.
 */
#include "drivers/rules.h"

void pocl_adapt(struct driver *driver)
{
    plain_adapt(driver);
    driver->operations.enqueue_1_1 = enqueue_1_1_without_wait;
    driver->operations.compiles_unasked = driver->is_cpu;
    if (driver->is_cpu)
        driver->operations.guesses = GUESS_NEVER;
}
