/* How a hang report reaches the stderr of a launcher that waits, while the program still hangs.
 *
 * Beside each file that CLAUTOFLUSH_TALLY lists, its launcher keeps one with this suffix. A process
 * appends a record to it by one write, and never creates it. A record is the device and inode of
 * the process's own log, each followed by a space, and then the message and a null byte. */
#ifndef CLAUTOFLUSH_HANGS_RELAY_H
#define CLAUTOFLUSH_HANGS_RELAY_H

#define RELAY_SUFFIX ".hangs"
#define RELAY_HEAD "%ju %ju "

#endif
