/* The OpenCL libraries in the process, and the ways that lead into them.
 *
 * A process may hold several: loaders, drivers that work without one, and libraries that forward
 * part of the API. So no function is "the real one". Each call arrives with its way, which says
 * where it would have gone without us.
 *
 * Nothing in loader/ takes a lock of ours: the dynamic linker holds its own lock while it runs
 * constructors, and they may call OpenCL. Its records are never freed. */
#ifndef CLAUTOFLUSH_LOADER_LIBRARY_H
#define CLAUTOFLUSH_LOADER_LIBRARY_H

#include "loader/api.h"
#include "os/module.h"

/* How the program's calls to a library come to us. */
enum reached { BY_SYMBOL, BY_DLSYM, BY_LAYER };

struct library {
    union api api;
    enum reached reached;
    bool has_needed_calls; /* it has every function that the library's own calls need */
    atomic_bool pinned;
    const void *_Atomic loader; /* for BY_LAYER, an address in the loader that has the layer */
    struct library *next;
};

struct way {
    _Atomic api_function function;
    struct library *_Atomic library; /* which knows the call's handles */
};

/* The function that a way leads to, with the type of that call. */
#define WAY_TO(way, name) ((name##_function)PEEK((way)->function))

/* The record for these functions; or NULL, when memory has run out. */
struct library *library_keep(const union api *api, enum reached reached);

/* Whether the address is in a loader that has our layer, but that we have not pinned. */
bool library_is_unpinned_loader(const void *address);

/* The rest take the dynamic linker's lock. */

/* Fills the empty slots from the module that holds this address, and from its dependencies. */
void api_fill(union api *api, const void *module);

/* The library in which dlsym has found this function, or NULL. The call may be API_CALLS. */
struct library *library_holding(const void *function, enum api_call call);

/* Keeps it loaded for good, since our threads may call it after the program has closed it. */
void library_pin(struct library *library);
void api_pin(const union api *api);

/* True of a loader under any name, of a forwarder, and of a driver that works without a loader. */
bool module_offers_api(const void *address);

/* An address in a module that offers the API, or NULL. One named libOpenCL* is preferred. */
const void *module_find_api(void);

#endif
