/* Questions about loaded modules, each named by an address inside it.
 *
 * The dynamic linker holds a lock while it runs constructors and destructors, which may wait for a
 * thread that calls OpenCL. The functions in the first group do not take that lock. Those in the
 * second do, so they are for calls in which the loader would take it too. */
#ifndef CLAUTOFLUSH_OS_MODULE_H
#define CLAUTOFLUSH_OS_MODULE_H

#include <dlfcn.h>

#include "os/base.h"

struct module {
    const void *id;   /* an address inside it, the same for every question */
    const char *path; /* empty for the program itself, under glibc */
    uintptr_t bias;   /* what was added to the addresses in its file */
    uintptr_t end;    /* of the segment that holds the address */
};

/* Returns false, and an id of NULL, if no module holds the address. */
bool module_find(const void *address, struct module *module);

/* The module's id, or NULL. */
const void *module_of(const void *address);

/* Its file's name without the folder, or "". */
const char *module_name(const void *address);

/* How many modules the process has unloaded so far. */
uint64_t modules_unloaded(void);

/* The size of all the modules' thread-local data, which glibc takes out of each thread's stack. */
size_t modules_thread_data(void);

bool module_is_ours(const void *address);
bool module_is_named_loader(const void *address);

/* These take the dynamic linker's lock. */

/* The C library's dlsym, which our own export hides. RTLD_NEXT means after this library. */
void *real_dlsym(void *handle, const char *name);

/* The module's own definition of `name`, never that of a library it depends on. */
void *module_symbol(const void *address, const char *name);

/* The same, through its dependencies too. */
void *module_lookup(const void *address, const char *name);

/* Keeps the module loaded for good, since our tables point into it. */
void module_pin(const void *address);

#endif
