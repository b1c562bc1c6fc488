/* Where calls come in. An entry knows its way, and hands it to the call's pass_NAME() along with
 * the return address. The exported symbols are entries, and so is each function that we give out.
 */
#ifndef CLAUTOFLUSH_ENTRY_ENTRY_H
#define CLAUTOFLUSH_ENTRY_ENTRY_H

#include "loader/library.h"

/* An export passes a way of NULL if that depends on the caller. */
#define CALL(type, name, linkage, kind, params, ...)                                               \
    HIDDEN type pass_##name(LIST params, const struct way *way, const void *caller);
#define USES(...)
#include "loader/api_table.h"

/* The program's call has no other trace than this, so each entry takes it for itself. */
#define CALLER __builtin_return_address(0)

/* An entry that leads to this function of that library; or the function itself, with a warning, if
 * the call has too many. It takes no lock. */
void *entry_to(enum api_call call, api_function function, struct library *library);

/* Unlocked: what to give a program that has looked this name up and found that function. */
void *entry_for_name(const char *name, void *function, struct library *library);

#endif
