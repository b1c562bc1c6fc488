/* Places in the program. Call these unlocked. Only site_start waits without bound for the dynamic
 * linker's lock, and none is a cancellation point. */
#ifndef CLAUTOFLUSH_SITES_SITE_H
#define CLAUTOFLUSH_SITES_SITE_H

#include "log/log.h"
#include "os/frame.h"

/* At the program's first OpenCL call, where the loader takes the dynamic linker's lock too.
 * `frequent` says that a stack will be taken at most calls, and not just at a few rare ones. */
void site_start(bool frequent);

/* A short stack that begins with this return address, and so can see past wrapper libraries.
 * Before site_start it is that address alone. */
call_site site_capture_stack(const void *caller);

/* Strings are empty, and the line is 0, where they are not known. */
struct place {
    char module[256], function[256], file[512];
    uintptr_t offset;
    int line;
    bool python;      /* then the module is a Python module's name, and there is no offset */
    bool has_methods; /* it belongs to a wrapper of OpenCL, in which a queue is an object */

    /* These may be NULL. The first is good only while the place is being visited. */
    const char *symbol, *full_name; /* a C++ function's whole name, mangled and demangled */
    bool shortened;                 /* `function` leaves out the template arguments */
};

/* Debug information, open for the length of one report. NULL works, and gives no lines. */
struct symbols *symbols_open(void);
void symbols_close(struct symbols *symbols);

/* Why symbols_open() has just given this thread NULL, and what to do about it. */
const char *symbols_remedy(void);

/* Visits the frames at an address from the innermost outwards, until `visit` returns true, and says
 * if it did. The place's function is always the outermost; `inlined` names any other. */
typedef bool (*symbols_visitor)(struct place *place, const char *inlined, void *data);
bool symbols_walk(struct symbols *symbols, const void *address, struct place *place,
                  symbols_visitor visit, void *data);

/* The stack of a thread that is still inside the anchor's call; or just its return address. It is
 * safe, though the result may be wrong, if the thread has left. */
call_site site_unwind(struct symbols *symbols, const struct anchor *anchor);

/* Visits a site's frames from the innermost outwards, until `visit` returns true, and says if it
 * did. A frame is the program's own unless it belongs to a wrapper of OpenCL or to a binding. */
typedef bool (*site_visitor)(const struct place *place, bool own, void *data);
bool site_walk(struct symbols *symbols, call_site site, site_visitor visit, void *data);

/* The innermost frame that is the program's own; or, failing that, the one that made the call. */
void site_resolve(struct symbols *symbols, call_site site, struct place *place);

/* Adds "render.c:212 in draw (viewer+0x1a2b)" to the text; and an object to the JSON. */
void place_text(struct message *message, const struct place *place);
void place_json(struct message *message, const char *key, const struct place *place);

#endif
