/* How the processes of a run tell the launcher what they found.
 *
 * CLAUTOFLUSH_TALLY lists a file for each launcher that waits above the process, with colons
 * between them. A record is appended as soon as it is known, so it does not matter how the process
 * ends. The file is opened each time, since the program may close descriptors, and it is never
 * created, since a daemon may outlive the launcher.
 *
 * A record is a kind, a fingerprint in hexadecimal and a number, followed for a finding by its id,
 * program, text and JSON. Tabs separate the fields, and a null byte ends the record. Messages hold
 * neither. */
#ifndef CLAUTOFLUSH_FINDINGS_TALLY_H
#define CLAUTOFLUSH_FINDINGS_TALLY_H

#include "log/log.h"

enum tally_kind {
    TALLY_USES_OPENCL = 'O',
    TALLY_ENQUEUES = 'C',
    TALLY_RESOLVING = 'B', /* it is a finding if the process ends before the next E */
    TALLY_RESOLVED = 'E',
    TALLY_FINDING = 'F',
    TALLY_REPEATS = 'R', /* the number of times that it came again */
    TALLY_SUPPRESSED = 'S',
};

/* Call these unlocked. They return whether a launcher got the record. */
bool tally_add(enum tally_kind kind, uint64_t fingerprint, uint64_t number);

/* The message has been ended. */
bool tally_add_finding(const char *id, uint64_t fingerprint, const struct message *message);

#endif
