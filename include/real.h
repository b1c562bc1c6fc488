/* The functions below the library, and the modules that hold them.
 * Nothing here takes a lock of ours: the dynamic linker holds its own lock while it runs
 * constructors, and they may call OpenCL. */
#ifndef CLAUTOFLUSH_REAL_H
#define CLAUTOFLUSH_REAL_H

#include "api.h"
#include "base/module.h"

/* What comes next: the loader, or the table below our layer. A slot can always be called. It looks
 * for the loader on first use, and fails cleanly when there is no such function. */
extern HIDDEN union api real;

/* Set once our layer sits in the loader that the exports lead to. They then call `loader` and
 * leave the tracking to the layer, so that a call counts once. */
extern HIDDEN atomic_bool real_layered;
extern union api loader;

/* Finds the loader, unless that is done. If RTLD_NEXT has none, the module that holds `hint`
 * (which may be NULL) is preferred to others. Returns whether there is one. */
bool real_bind(const void *hint);

/* The same with this hint. Returns whether that module's handles may be given to `real`: a loader
 * dispatches those of any other loader, but a driver knows only its own. */
bool real_serves(const void *module);

/* An address in a module named libOpenCL*, or NULL. It binds nothing. */
const void *real_named_loader(void);

/* Whether a slot of `table` leads to an implementation. */
bool real_provides(const union api *table, enum api_call call);

/* True of a loader under any name, and of a driver that programs can use without one. */
bool module_offers_api(const void *address);

/* Whether a loader could load it. */
bool module_is_driver(const void *address);

#endif
