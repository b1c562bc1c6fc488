/* Runs one scenario on the first device, and counts the flushes that the library adds. */
#include "stage.h"

#define NAMED_QUEUES 26

char **arguments;
const struct sim_control *sim;

static _Atomic(cl_command_queue) queues[NAMED_QUEUES];
static atomic_int queue_count, inserted[NAMED_QUEUES];

static void name_queue(cl_command_queue queue)
{
    int index = queue_count++;
    if (index < NAMED_QUEUES)
        queues[index] = queue;
}

/* The latest queue with a handle is the one that has it now. */
static void count_flush(cl_command_queue queue, int change)
{
    int index = NAMED_QUEUES - 1;
    while (index >= 0 && queues[index] != queue)
        index--;
    if (index >= 0)
        inserted[index] += change;
}

static void discount_own_flush(cl_command_queue queue)
{
    count_flush(queue, -1);
}

static void watch_flushes(const struct sim_call *call, void *unused)
{
    (void)unused;
    if (!call->leaving && call->queue && strcmp(call->name, "clFlush") == 0)
        count_flush(call->queue, 1);
}

static void set_up(void)
{
    const char *work_name = getenv("STAGE_WORK");
    enum work work = work_name ? work_named(work_name) : KERNELS;
    EXPECT(work != WORK_KINDS);

    cl_platform_id platform;
    cl_device_id first;
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &first, NULL));
    stage_hooks = (struct stage_hooks){.created = name_queue, .flushing = discount_own_flush};
    stage_set_up(first, work);
    if ((sim = sim_control(platform))) {
        sim->set_hook(watch_flushes, NULL);
        stage_hooks.pausing = sim->poll;
    }
}

int main(int argc, char **argv)
{
    const struct scenario *chosen = argc > 1 ? scenario_named(argv[1]) : NULL;
    if (!chosen) {
        for (const struct scenario *scenario = scenarios; scenario->name; scenario++)
            puts(scenario->name);
        return 2;
    }

    setvbuf(stdout, NULL, _IOLBF, 0);
    arguments = argv + 2;
    set_up();
    puts("ready");
    chosen->run();
    stage_check();
    printf("right");
    for (int i = 0; sim && i < NAMED_QUEUES; i++)
        for (int times = inserted[i]; times > 0; times--)
            printf(" %c", 'a' + i);
    puts("");
    return 0;
}
