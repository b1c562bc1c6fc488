/* ERROR_EXITCODE: a process that had findings does not exit 0. Call these unlocked. */
#ifndef CLAUTOFLUSH_FINDINGS_EXIT_STATUS_H
#define CLAUTOFLUSH_FINDINGS_EXIT_STATUS_H

/* From the library's constructor. */
void exit_status_start(void);

/* From its destructor, once the last findings have been made and the summary printed. */
void exit_status_finish(void);

#endif
