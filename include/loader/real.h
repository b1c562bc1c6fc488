/* The functions below the library, and the modules that hold them.
 * Nothing here takes a lock of ours: the dynamic linker holds its own lock while it runs
 * constructors, and they may call OpenCL. */
#ifndef CLAUTOFLUSH_LOADER_REAL_H
#define CLAUTOFLUSH_LOADER_REAL_H

#include "base/module.h"
#include "loader/api.h"

/* What comes next: the loader, or the table below our layer. A slot can always be called. It looks
 * for the loader on first use, and fails cleanly when there is no such function. */
extern HIDDEN union api real;

/* The loader's own exports. Once our layer sits in that loader, ours call these and leave the
 * tracking to the layer, so that a call counts once. */
extern union api loader;

/* How the program's calls reach us, if not by our exported symbols. */
extern HIDDEN atomic_bool real_by_layer, real_by_dlsym;

/* Finds the loader, unless that is done. If RTLD_NEXT has none, the module that holds `hint`
 * (which may be NULL) is preferred to others. Returns whether there is one. */
bool real_bind(const void *hint);

/* The same with this hint. Returns whether that module's handles may be given to `real`: a loader
 * dispatches those of any other loader, but a driver knows only its own. */
bool real_serves(const void *module);

/* Whether a call with this return address came from what `real` leads to, and not the program. */
bool real_is_calling(const void *caller);

/* An address in a module named libOpenCL*, or NULL. It binds nothing. */
const void *real_named_loader(void);

/* Whether a slot of `table` leads to an implementation. */
bool real_provides(const union api *table, enum api_call call);

/* True of a loader under any name, and of a driver that programs can use without one. */
bool module_offers_api(const void *address);

/* Whether a loader could load it. */
bool module_is_driver(const void *address);

#endif
