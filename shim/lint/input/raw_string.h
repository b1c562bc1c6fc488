/* Kernels that are kept as C++ raw strings, R"(...)", for their host to #include. */
#ifndef LINT_RAW_STRING_H
#define LINT_RAW_STRING_H

enum unwrapped { UNWRAPPED_NOTHING, UNWRAPPED, UNWRAPPED_BADLY };

/* If `text` has raw strings, overwrites the C++ around them with spaces, so that the kernel keeps
 * its lines and columns. Says what is wrong with `path` if it returns UNWRAPPED_BADLY. */
enum unwrapped raw_strings_unwrap(char *text, const char *path);

#endif
