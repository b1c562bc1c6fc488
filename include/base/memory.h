/* Memory for the records. These need no lock, and leave errno alone. */
#ifndef CLAUTOFLUSH_BASE_MEMORY_H
#define CLAUTOFLUSH_BASE_MEMORY_H

#include "base/base.h"

/* An allocation has failed, so the records have holes. It is never cleared. */
extern HIDDEN atomic_bool out_of_memory;

/* As malloc, but a failure sets out_of_memory. */
void *allocate(size_t size);

/* As free, which could change errno before glibc 2.33. */
void deallocate(void *memory);

#endif
