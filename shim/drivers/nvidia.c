/* NVIDIA. Commands run unflushed, and a flush in mid-stream makes the launches after it cost more
 * time and memory. So it is flushed only for a wait or a query. */
#include "drivers/rules.h"

void nvidia_adapt(struct driver *driver)
{
    plain_adapt(driver);
    driver->operations.guesses = GUESS_NEVER;
}
