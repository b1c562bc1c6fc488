/* Intel's CPU runtime. It submits at once, and its clFlush returns at once. */
#include "drivers/rules.h"

void intel_cpu_adapt(struct driver *driver)
{
    plain_adapt(driver);
    driver->operations.guesses = GUESS_NEVER;
}
