/* Finds the library, and has the dynamic linker load it into the program. */
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launcher.h"

#define LIBRARY "libclautoflush.so"

/* The library's folder is relative to the launcher's, so that the tree can move. scripts/install.sh
 * finds this marker in the executable, and writes the installed folder after it. */
#define MARKER "\nCLAUTOFLUSH_LIBDIR="
static char installed[sizeof MARKER + PATH_MAX] __attribute__((used)) = MARKER "../lib";

const char *own_folder(void)
{
    static char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path) && !realpath((const char *)getauxval(AT_EXECFN), path))
        fail(LAUNCHER_FAILED, "cannot find the launcher's own folder: %s", strerror(errno));
    *strrchr(path, '/') = '\0';
    return path;
}

static char *library_in(const char *folder)
{
    char resolved[PATH_MAX];
    if (!realpath(*folder ? folder : "/", resolved))
        return NULL;
    char *library = formatted("%s/" LIBRARY, resolved[1] ? resolved : "");
    struct stat status;
    if (stat(library, &status) == 0 && S_ISREG(status.st_mode))
        return library;
    free(library);
    return NULL;
}

const char *find_library(void)
{
    const char *folder = own_folder();
    char *libdir = formatted("%s/%s", folder, &installed[sizeof MARKER - 1]);
    const char *library = library_in(folder);
    if (!library && !(library = library_in(libdir)))
        fail(LAUNCHER_FAILED, LIBRARY " is in neither %s nor %s", folder, libdir);
    free(libdir);

    /* The dynamic linker would only warn, and run the program without the library. */
    if (access(library, R_OK) != 0)
        fail(LAUNCHER_FAILED, "cannot read %s", library);
    if (strpbrk(library, ": \t\n\r") || strstr(library, "$LIB") || strstr(library, "$ORIGIN") ||
        strstr(library, "$PLATFORM") || strstr(library, "${"))
        fail(LAUNCHER_FAILED,
             "LD_PRELOAD cannot hold a path with a space, a colon or a $NAME: move %s", library);
    return library;
}

/* It goes last, because a sanitizer's runtime must stay first. Any other copy of it gives way. */
static void append_to_preloads(const char *library)
{
    const char *before = getenv("LD_PRELOAD");
    char *entries = formatted("%s", before ? before : "");
    char *list = formatted("%s:%s", entries, library), *end = list; /* this is the most it needs */
    for (char *entry = strtok(entries, ": "); entry; entry = strtok(NULL, ": "))
        if (strcmp(file_name(entry), LIBRARY) != 0)
            end = stpcpy(stpcpy(end, entry), ":");
    stpcpy(end, library);
    set_variable("LD_PRELOAD", list);
    free(entries);
    free(list);
}

/* gcc's AddressSanitizer refuses to start behind a preload unless it is told that this is fine. The
 * library tells it through __asan_default_options, but a program's own definition hides that. */
static void reassure_address_sanitizer(void)
{
    const char *before = getenv("ASAN_OPTIONS");
    if (before && strstr(before, "verify_asan_link_order"))
        return;
    char *settings =
        formatted("verify_asan_link_order=0%s%s", before ? ":" : "", before ? before : "");
    set_variable("ASAN_OPTIONS", settings);
    free(settings);
}

void preload(const char *library)
{
    append_to_preloads(library);
    reassure_address_sanitizer();
}
