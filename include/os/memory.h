/* Memory for the records. These need no lock, and leave errno alone. */
#ifndef CLAUTOFLUSH_OS_MEMORY_H
#define CLAUTOFLUSH_OS_MEMORY_H

#include "os/base.h"

/* An allocation has failed, so the records have holes. It is never cleared. */
extern HIDDEN atomic_bool out_of_memory;

/* As malloc, but a failure sets out_of_memory. */
void *allocate(size_t size);

/* For a record that is never freed, and without which a call could not even be passed on. It draws
 * on a small reserve when malloc fails. */
void *allocate_lasting(size_t size);

/* As free, which could change errno before glibc 2.33. */
void deallocate(void *memory);

#endif
