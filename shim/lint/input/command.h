/* The command line. */
#ifndef LINT_COMMAND_H
#define LINT_COMMAND_H

#include "base/util.h"

#include <jansson.h>

struct command {
    struct list paths;
    struct list options; /* arguments for clang, as new strings */
    json_t *launch;      /* the record that the options state; empty if they state none */
    bool json, verbose;
};

/* Ends the program after --help, --version or a mistake. */
void command_read(struct command *command, int argc, char **argv);
void command_free(struct command *command);

#endif
