/* Launch records, as the library saves them and as the command line states them. */
#ifndef LINT_RECORDS_H
#define LINT_RECORDS_H

#include <jansson.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

/* A new array of the records beside `source`, empty if it has none. Returns NULL once the reason is
 * on stderr. */
json_t *records_read(const char *source);

/* A new array of those that are for this function. Says so if the library left some out. */
json_t *records_of(const json_t *records, const char *source, LLVMValueRef function);

/* These add an option's value to a record, or say what is wrong with it and return false. */
bool record_state_sizes(json_t *record, const char *field, const char *option, const char *text);
bool record_state_argument(json_t *record, const char *text);

#endif
