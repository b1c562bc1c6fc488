/* Start-up, fork and exit. Call these unlocked. */
#ifndef CLAUTOFLUSH_ENTRY_LIFE_H
#define CLAUTOFLUSH_ENTRY_LIFE_H

/* The program makes its first OpenCL call, in this process or in a child of it. This may come
 * before our constructor has run, and before our fork handler has in a child. */
void life_start(void);

/* The calling thread has a record, which is to be dropped when it ends. */
void life_follow_thread(void);

/* Only the first call does anything. */
void life_before_exit(void);

#endif
