/* NVIDIA. Commands run unflushed, and a flush in mid-stream makes the launches after it cost more
 * time and memory. So it is flushed for a demand, but never for time that has passed. */
#include "drivers/rules.h"

void nvidia_adapt(struct driver *driver)
{
    plain_adapt(driver, "nvidia");
    driver->operations.has_timer = false;
}
