/* The Python frames of the calling thread, if the process is CPython 3. The library is not linked
 * to Python: it looks the functions up. Call these unlocked. */
#ifndef CLAUTOFLUSH_SITES_PYTHON_H
#define CLAUTOFLUSH_SITES_PYTHON_H

#include "os/base.h"

/* Equal frames with equal callers are one record, which is never changed or freed. */
struct python_frame {
    const struct python_frame *caller;
    const char *module, *function, *file;
    int line;
    bool in_binding; /* it belongs to PyOpenCL, ctypes or the like */
};

/* How a native stack leads from Python to OpenCL. */
struct python_entry {
    unsigned native_frames; /* how many are below the interpreter; 0 if this is not Python */
    bool by_binding;        /* the innermost is a binding's */
};

/* This takes the dynamic linker's lock. */
void python_start(void);

struct python_entry python_entry(const void *const *frames, unsigned count);

/* The innermost frame; or NULL if there is none, or if it cannot be read safely.
 *
 * Taking the GIL deadlocks if its holder waits for this thread, as it may for a library's mutex or
 * a driver's callback. A binding holds nothing, and takes the GIL when the call returns anyway. */
const struct python_frame *python_capture(bool may_take_gil);

/* Whether a native module, named by its path, is a binding's. */
bool python_is_binding(const char *path);

#endif
