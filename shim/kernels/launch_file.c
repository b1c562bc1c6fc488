#include "kernels/launch_file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "log/log.h"

static void put_sizes(FILE *out, const char *field, const uint64_t *sizes, uint64_t dims)
{
    fprintf(out, ",\"%s\":[", field);
    for (unsigned d = 0; d < dims; d++) {
        fputs(d ? "," : "", out);
        if (sizes[d] == ANY_SIZE)
            fputs("null", out);
        else
            fprintf(out, "%" PRIu64, sizes[d]);
    }
    fputc(']', out);
}

static void put_arguments(FILE *out, const struct arguments *arguments)
{
    fputs(",\"args\":[", out);
    for (unsigned i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->at[i];
        const int32_t *four = argument->four;
        fputs(i ? "," : "", out);
        if (!argument->size)
            fputs("null", out);
        else if (argument->size == sizeof argument->four)
            fprintf(out, "[%d,%d,%d,%d]", four[0], four[1], four[2], four[3]);
        else
            fprintf(out, "%" PRId64, argument->number);
    }
    fputc(']', out);
}

/* A new line of JSON, or NULL. Its first `*opening` bytes are those of all the kernel's records. */
static char *line_of(const char *name, const struct launch_record *record, bool left_out,
                     size_t *opening)
{
    char *line = NULL;
    size_t size;
    FILE *out = open_memstream(&line, &size);
    if (!out)
        return NULL;
    *opening = (size_t)fprintf(out, "{\"kernel\":\"%s\"", name);
    const struct launch_sizes *sizes = &record->sizes;
    if (sizes->dims) {
        put_sizes(out, "global", sizes->global, sizes->dims);
        put_sizes(out, "local", sizes->local, sizes->dims);
        put_sizes(out, "offset", sizes->offset, sizes->dims);
        put_arguments(out, &record->arguments);
    } else {
        fputs(",\"offset\":null", out);
    }
    fputs(left_out ? ",\"left_out\":true}\n" : "}\n", out);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return line;
    free(line);
    return NULL;
}

/* Returns whether the line is there. If not, it has counted the kernel's records. */
static bool look_for(const char *path, const char *wanted, size_t opening, unsigned *count)
{
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t room = 0;
    bool found = false;
    while (file && !found && getline(&line, &room, file) > 0) {
        found = strcmp(line, wanted) == 0;
        *count += strncmp(line, wanted, opening) == 0;
    }
    free(line);
    if (file)
        fclose(file);
    return found;
}

/* Returns 0 or an errno. */
static int append(const char *path, const char *line)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    int error = write_quietly(fd, line, strlen(line));
    return close(fd) != 0 && !error ? errno : error;
}

bool launch_file_add(const struct kernel_info *kernel, const struct launch_record *record,
                     bool left_out, unsigned limit)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/" SAVED_ID ".launches", options.kernel_dir,
                          (unsigned long long)kernel->saved.id);
    size_t opening = 0;
    char *line = line_of(kernel->name, record, left_out, &opening);
    int error = length >= PATH_MAX ? ENAMETOOLONG : line ? 0 : ENOMEM;

    unsigned count = 0;
    bool settled = error || look_for(path, line, opening, &count);
    if (!settled && count < limit)
        error = append(path, line);
    if (error)
        log_warn_once("cannot record launches in %s: %s", options.kernel_dir, strerror(error));
    free(line);
    return settled || count < limit;
}
