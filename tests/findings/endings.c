/* A finding in a process that ends, or changes, in a way that could lose it. */
#include <signal.h>

#include "owing.h"
#include "support/stage.h"

SCENARIO(clean)
{
    fetch_now(a, NULL);
}

SCENARIO(returns)
{
    owe();
}

SCENARIO(exits_at_once)
{
    owe();
    _exit(0);
}

SCENARIO(exits_quickly)
{
    owe();
    quick_exit(0);
}

SCENARIO(is_killed)
{
    owe();
    raise(SIGKILL);
}

SCENARIO(executes)
{
    owe();
    execl("/bin/true", "true", (char *)NULL);
}

SCENARIO(drops_everything)
{
    for (int fd = 0; fd < 1024; fd++)
        close(fd);
    EXPECT(chdir("/") == 0 && clearenv() == 0);
    EXPECT(getuid() != 0 || setuid(65534) == 0);
    owe();
    _exit(0);
}

/* It owes its flush once the named file exists. */
SCENARIO(waits_for_file)
{
    while (access(arguments[0], F_OK) != 0)
        usleep(1000);
    owe();
}

static const char *early_handler_task;

static void early_handler(void)
{
    if (early_handler_task && !strcmp(early_handler_task, "owe"))
        owe();
    if (early_handler_task)
        printf("handler ran"); /* with no line break, so that only exit flushes it */
}

/* This comes before OpenCL is loaded, and so before a layer is. */
__attribute__((constructor)) static void register_early(void)
{
    atexit(early_handler);
}

SCENARIO(has_early_handler)
{
    early_handler_task = "print";
    owe();
}

SCENARIO(owes_in_early_handler)
{
    early_handler_task = "owe";
    fetch_now(a, NULL);
}
