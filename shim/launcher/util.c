/* Failing, and the calls that can only fail for want of memory. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "launcher.h"

void fail(int status, const char *format, ...)
{
    char line[10000];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    fprintf(stderr, "clautoflush: %s\n", line);
    _exit(status);
}

char *formatted(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        fail(LAUNCHER_FAILED, "out of memory");
    return text;
}

void set_variable(const char *name, const char *value)
{
    if (setenv(name, value, true) != 0)
        fail(LAUNCHER_FAILED, "cannot set %s: %s", name, strerror(errno));
}
