/* What must be true of the records whenever the lock is free. Only a debug build checks it. */
#ifndef CLAUTOFLUSH_MODEL_INVARIANTS_H
#define CLAUTOFLUSH_MODEL_INVARIANTS_H

void model_check_invariants(void);

#endif
