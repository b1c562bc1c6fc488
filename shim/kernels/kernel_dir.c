/* Writes programs to KERNEL_DIR, in the layout that docs/lint.md describes. */
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernels/kernels.h"
#include "log/log.h"
#include "model/thread.h"
#include "os/table.h"

#define NO_SOURCE "This program was built from a binary or SPIR-V, so it has no source to check.\n"

cl_int kernels_ask_program(cl_program program, QUERY_PARAMS)
{
    const union api *api = &thread_library(thread_self)->api;
    return api->clGetProgramInfo ? api->clGetProgramInfo(program, QUERY_ARGS) : CL_INVALID_PROGRAM;
}

/* NULL when memory has run out or the handle is invalid; empty for a program without source. */
static char *source_of(cl_program program)
{
    size_t size = 0;
    if (!program ||
        kernels_ask_program(program, CL_PROGRAM_SOURCE, 0, NULL, &size) == CL_INVALID_PROGRAM)
        return NULL;
    char *source = calloc(size + 1, 1);
    if (source && size)
        kernels_ask_program(program, CL_PROGRAM_SOURCE, size, source, NULL);
    return source;
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

/* Through a rename, so that other processes see a whole file or none. Returns 0 or an errno. */
static int replace_file(char *path, const char *text)
{
    static atomic_uint serial;
    char draft[PATH_MAX + 32];
    snprintf(draft, sizeof draft, "%s.%d-%u.tmp", path, getpid(), serial++);
    make_parents(path);
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    int error = write_quietly(fd, text, strlen(text));
    if ((close(fd) != 0 || (!error && rename(draft, path) != 0)) && !error)
        error = errno;
    if (error)
        unlink(draft);
    return error;
}

void kernel_dir_write(char *path, const char *text)
{
    int error = replace_file(path, text);
    if (error)
        log_warn_once("cannot write to %s: %s", options.kernel_dir, strerror(error));
}

bool saved_source_path(char path[PATH_MAX], const struct saved *saved)
{
    if (saved->kind != SAVED_SOURCE && saved->kind != SAVED_IN_PARTS)
        return false;
    snprintf(path, PATH_MAX, saved->kind == SAVED_SOURCE ? "%s/" SAVED_ID ".cl" : "%s",
             options.kernel_dir, (unsigned long long)saved->id);
    return true;
}

static bool put(uint64_t id, const char *suffix, const char *name, const char *text)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/" SAVED_ID "%s%s", options.kernel_dir,
                          (unsigned long long)id, suffix, name);
    int error = length >= PATH_MAX        ? ENAMETOOLONG
                : access(path, F_OK) == 0 ? 0
                                          : replace_file(path, text);
    if (error)
        log_warn_once("cannot save kernels in %s: %s", options.kernel_dir, strerror(error));
    return !error;
}

static bool stays_inside(const char *name)
{
    for (const char *part = name; part; part = strchr(part, '/') ? strchr(part, '/') + 1 : NULL)
        if (!strcmp(part, "..") || !strncmp(part, "../", strlen("../")))
            return false;
    return *name;
}

static void put_header(uint64_t id, const char *name, cl_program header)
{
    char *source = name ? source_of(header) : NULL;
    if (source && stays_inside(name))
        put(id, ".headers/", name, source);
    else if (source)
        log_warn_once("not saving the header \"%s\": its name leads out of %s", name,
                      options.kernel_dir);
    free(source);
}

struct saved kernel_dir_save(cl_program program, const char *flags, cl_uint header_count,
                             const cl_program *headers, const char **header_names)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    char *source = source_of(program);
    if (!source)
        return (struct saved){NOT_SAVED, 0};
    flags = flags ? flags : "";
    uint64_t id = hash_text(hash_text(HASH_START, source), flags);
    for (cl_uint i = 0; i < header_count; i++) {
        char *header = header_names[i] ? source_of(headers[i]) : NULL;
        if (header)
            id = hash_text(hash_text(id, header_names[i]), header);
        free(header);
    }

    struct saved saved = {*source ? SAVED_SOURCE : SAVED_NO_SOURCE, id};
    bool whole;
    if (*source) {
        /* The source comes last, so that the checker never finds it without the rest. */
        char *cwd = getcwd(NULL, 0);
        for (cl_uint i = 0; i < header_count; i++)
            put_header(id, header_names[i], headers[i]);
        whole = put(id, ".options", "", flags) && (!cwd || put(id, ".cwd", "", cwd)) &&
                put(id, ".cl", "", source);
        free(cwd);
    } else {
        whole = put(id, ".nosource", "", NO_SOURCE);
    }
    free(source);
    return whole ? saved : (struct saved){NOT_SAVED, 0};
}
