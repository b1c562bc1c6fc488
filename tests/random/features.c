/* The features' names on a command line. */
#include <string.h>

#include "run.h"

/* In the order of enum feature. */
static const char *const feature_names[] = {"out_of_order",       "overtaking",
                                            "user_events",        "failed_events",
                                            "callbacks",          "callback_enqueues",
                                            "callback_sets",      "spins",
                                            "profiling",          "maps",
                                            "opencl_1_1",         "bad_calls",
                                            "queue_releases",     "gated_releases",
                                            "forgotten_flushes",  "polls",
                                            "null_markers",       "set_property",
                                            "spreading_failures", "callback_chains",
                                            "slow_kernels",       NULL};

unsigned features_named(char *names)
{
    unsigned features = 0;
    for (char *name = strtok(names, ","); name; name = strtok(NULL, ",")) {
        int bit = 0;
        while (feature_names[bit] && strcmp(feature_names[bit], name) != 0)
            bit++;
        if (!feature_names[bit])
            fail("no feature is named %s", name);
        features |= 1U << bit;
    }
    return features;
}
