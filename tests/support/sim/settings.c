/* The SIM_* variables. */
#include <fcntl.h>

#include "core.h"

struct settings settings;

static const struct personality {
    const char *as, *name, *version, *driver_version, *faults;
} personalities[] = {
    {"", "Simulated", "OpenCL 3.0 sim", "1.0", ""},
    {"eager", "Simulated", "OpenCL 3.0 sim", "1.0", "eager"},
    {"rusticl", "rusticl", "OpenCL 3.0 ", "22.3.6",
     "batches,finish_forgets,holds_lock,serial_waits,no_wait_for_events"},
    {"clover", "Clover", "OpenCL 1.1 Mesa 22.3.6", "22.3.6", "eager,needs_fence,inline_callbacks"},
    {"oclgrind", "Oclgrind", "OpenCL 3.0 (Oclgrind 21.10)", "Oclgrind 21.10",
     "runs_in_flush,inline_callbacks,drops_late_callbacks,one_thread"},
    {"xrt", "Xilinx", "OpenCL 1.0", "1.0", "eager,flush_waits_for_completion"},
    {"angle", "ANGLE Vulkan", "OpenCL 3.0 ANGLE", "2.1",
     "flushes_dependencies,flush_waits_for_gates,locks_in_flush,callbacks_hold_lock"},
    {"clvk", "clvk", "OpenCL 3.0 clvk", "3.0 CLVK on Vulkan",
     "finish_locks_after_flush,events_outlive_queue"},
};

static const struct fault {
    const char *name;
    bool *present;
} faults[] = {
#define FAULT(name)                                                                                \
    {                                                                                              \
#name, &settings.name                                                                      \
    }
    FAULT(eager),
    FAULT(batches),
    FAULT(finish_forgets),
    FAULT(holds_lock),
    FAULT(serial_waits),
    FAULT(waits_always_flush),
    FAULT(no_wait_for_events),
    FAULT(needs_fence),
    FAULT(runs_in_flush),
    FAULT(inline_callbacks),
    FAULT(drops_late_callbacks),
    FAULT(one_thread),
    FAULT(only_1_1),
    FAULT(flushes_dependencies),
    FAULT(flush_waits_for_gates),
    FAULT(flush_waits_for_completion),
    FAULT(locks_in_flush),
    FAULT(callbacks_hold_lock),
    FAULT(finish_holds_lock),
    FAULT(finish_returns_error),
    FAULT(failure_sticks),
    FAULT(null_marker),
    FAULT(blocks_without_fence),
    FAULT(finish_locks_after_flush),
    FAULT(events_outlive_queue),
    FAULT(frees_unset_events),
};

static const char *text(const char *variable, const char *otherwise)
{
    const char *value = getenv(variable);
    return value && *value ? value : otherwise;
}

static unsigned number(const char *variable, unsigned otherwise)
{
    const char *value = text(variable, NULL);
    return value ? (unsigned)strtoul(value, NULL, 10) : otherwise;
}

static void add_faults(const char *list)
{
    for (size_t length; (length = strcspn(list, ",")); list += length + !!list[length]) {
        const struct fault *fault = faults;
        while (strlen(fault->name) != length || strncmp(fault->name, list, length) != 0)
            if (++fault == faults + COUNT(faults))
                die("SIM_FAULTS names an unknown fault");
        *fault->present = true;
    }
}

static cl_device_type device_type(const char *name)
{
    if (strcmp(name, "gpu") == 0)
        return CL_DEVICE_TYPE_GPU;
    if (strcmp(name, "cpu") == 0)
        return CL_DEVICE_TYPE_CPU;
    if (strcmp(name, "accelerator") != 0)
        die("SIM_DEVICE names an unknown type");
    return CL_DEVICE_TYPE_ACCELERATOR;
}

void settings_load(void)
{
    const struct personality *as = personalities;
    while (strcmp(as->as, text("SIM_AS", "")) != 0)
        if (++as == personalities + COUNT(personalities))
            die("SIM_AS names an unknown driver");
    add_faults(as->faults);
    add_faults(text("SIM_FAULTS", ""));
    settings.name = strdup(text("SIM_NAME", as->name));
    settings.version = settings.only_1_1 ? "OpenCL 1.1 sim" : as->version;
    settings.driver_version = strdup(text("SIM_VERSION", as->driver_version));
    settings.device_type = device_type(text("SIM_DEVICE", "gpu"));

    settings.reports_deadlock = strcmp(text("SIM_DEADLOCK", ""), "off") != 0;
    settings.patience_ms = number("SIM_PATIENCE_MS", 30000);
    settings.poll_ms = number("SIM_POLL_MS", 100);
    settings.lag_ms = number("SIM_LAG_MS", settings.finish_forgets);
    settings.platforms = number("SIM_PLATFORMS", 1) > 1 ? 2 : 1;
    settings.failing_flushes = number("SIM_FAIL_FLUSH", 0);

    const char *log = text("SIM_LOG", NULL);
    settings.log = log ? open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (log && settings.log < 0)
        die("SIM_LOG cannot be written");
}
