/* The findings of one function while they are collected, for report.c to put into words. */
#ifndef LINT_FINDING_H
#define LINT_FINDING_H

#include "ir/location.h"
#include "report/report.h"

/* The conditions of one line are one finding, and so is a helper's however often it is inlined. */
struct finding {
    char *key;
    unsigned line;    /* in the kernel itself */
    json_t *warning;  /* NULL while NOLINT has silenced all that was found there */
    json_t *barriers; /* their notes, by place */
    json_t *advice;
    UT_hash_handle hh;
};

/* Each function here that is given a message takes it over. */
json_t *remark(const struct report *report, LLVMMetadataRef location, char *message);
void note(const struct report *report, json_t *notes, LLVMMetadataRef location, char *message);
/* Notes the calls that lead to a location. Returns the outermost, which is in the kernel itself. */
LLVMMetadataRef note_calls(const struct report *report, json_t *notes, LLVMMetadataRef location);

bool is_silenced(const struct report *report, LLVMMetadataRef location, const char *check);
/* Makes one if there is none of this kind on that line. */
struct finding *finding_at(struct report *report, LLVMMetadataRef location, const char *kind);
/* Whether a finding has no warning yet, or only one that a certain one would replace. */
bool finding_wants(const struct finding *finding, bool certain);
/* Gives a finding its warning, in place of any that it had, and returns the list of its notes. */
json_t *finding_warn(const struct report *report, struct finding *finding, LLVMMetadataRef location,
                     const char *check, bool certain, char *message);

#endif
