/* Reads sources, and the files that the library saves beside them. */
#ifndef LINT_FILES_H
#define LINT_FILES_H

#include "base/util.h"

/* For any file, and for a source once it is preprocessed. The largest of hashcat's has 2.4 MB. */
enum { MAX_FILE_MEGABYTES = 8, MAX_FILE_SIZE = MAX_FILE_MEGABYTES << 20 };

/* Reads a stream into a new string, but stops one byte past MAX_FILE_SIZE. */
char *read_limited(FILE *file, size_t *size);
/* A new string, with spaces for any byte order mark. Returns NULL once the reason is on stderr. */
char *read_file(const char *path, size_t *size);
/* The number of the line that `place` is on. */
unsigned line_at(const char *text, const char *place);

/* Whether it ends in .cl or .opencl, in either case. */
bool is_source_name(const char *path);
/* The path of the file that lies beside `source` under this suffix, as a new string. */
char *side_path(const char *source, const char *suffix);
/* Reads that file into a new string, which is NULL if there is none. Says why it returns false. */
bool read_side_file(const char *source, const char *suffix, char **text);

#endif
