/* Tries one device: each of a few scenarios bare, and then under the library. */
#ifndef CLAUTOFLUSH_PROBE_SURVEY_H
#define CLAUTOFLUSH_PROBE_SURVEY_H

#include "process.h"

#define SURVEY_ROWS 18

struct device {
    const char *file, *id; /* as a child takes them */
    const char *name, *driver, *version;
};

enum verdict { FINE, CURED, UNCURED, HARMED, UNTRIED, VERDICTS };

struct row {
    const char *topic, *scenario;
    bool owes_flush;
    struct run bare, with_library;
    enum verdict verdict;
};

struct survey {
    const struct device *device;
    const char *work;  /* what the commands were made of, or NULL if the device cannot be used */
    struct run set_up; /* which then says why */
    char rules[128];   /* as the library names them; empty if it named none */
    struct row rows[SURVEY_ROWS]; /* those of one topic stand together */
    unsigned row_count, counts[VERDICTS];
};

void survey_device(struct survey *survey, const struct device *tried, const char *library);

#endif
