/* clautoflush-probe LIBRARY [DRIVER], which `clautoflush --probe` runs: says for each OpenCL device
 * whether the library helps there, and whether it is safe. docs/probe.md describes the output. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "child.h"
#include "log/options.h"
#include "report.h"
#include "rules.h"

struct device_list {
    const char *file; /* the driver's, or empty for the loader's devices */
    struct device *devices;
    unsigned count;
};

static void note_device(char *line, void *data)
{
    struct device_list *list = data;
    if (strcmp(strsep(&line, "\t"), DEVICE_LINE) != 0 || !line)
        return;
    char *fields = strdup(line);
    list->devices = realloc(list->devices, (list->count + 1) * sizeof *list->devices);
    if (!fields || !list->devices)
        report_trouble("out of memory");
    struct device *listed = &list->devices[list->count];
    listed->file = list->file;
    listed->id = strsep(&fields, "\t");
    listed->name = strsep(&fields, "\t");
    listed->driver = strsep(&fields, "\t");
    listed->version = fields;
    list->count += listed->version != NULL;
}

static void list_devices(struct device_list *list)
{
    struct job job = {.arguments = {"clautoflush-probe", CHILD_LIST, list->file},
                      .listener = note_device,
                      .data = list};
    struct run run = process_run(&job);
    if (run.outcome != ENDS_RIGHT)
        report_trouble("a driver %s when the devices are listed (%s)%s",
                       run.outcome == HANGS ? "hangs" : "fails", run.detail,
                       *list->file ? "" : "; choose another with OCL_ICD_VENDORS");
}

/* Given a name with no slash, dlopen would look everywhere but in the current folder. */
static const char *driver_file(const char *given)
{
    const char *path = realpath(given, NULL);
    return path ? path : given;
}

static int probe(const char *library, const char *driver)
{
    static struct device_list list;
    static struct survey survey;
    options_load();
    list.file = driver_file(driver);
    list_devices(&list);

    bool usable = false, harmed = false;
    for (unsigned i = 0; i < list.count; i++) {
        report_start(&list.devices[i], i + 1, list.count);
        survey_device(&survey, &list.devices[i], library);
        if (survey.counts[HARMED]) {
            harmed = true;
            report_other_rules();
            rules_find_safe(&survey);
        }
        report_survey(&survey);
        usable |= survey.trial.work != NULL;
    }
    if (!usable)
        report_trouble("there is no OpenCL device that can be used");
    return harmed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ); /* a child may be killed at any moment */
    if (argc == 3 && !strcmp(argv[1], CHILD_LIST))
        return child_list(argv[2]);
    if (argc == 7 && !strcmp(argv[1], CHILD_RUN))
        return child_run(argv[2], argv[3], argv[4], argv[5], argv[6]);
    if (argc < 2 || argc > 3 || !*argv[1] || *argv[1] == '-')
        report_trouble("run the probe as \"clautoflush --probe\", or give it the library's path");
    return probe(argv[1], argc == 3 ? argv[2] : "");
}
