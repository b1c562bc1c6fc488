/* A preload that notes what a process has used, in lines that it appends to the file CENSUS:
 *
 *   thread NAME       for each thread that it ever started, by the name that it had last
 *   descriptor FILE   for each that is open at exit
 *   heap KB           allocated and not freed at exit
 *   peak KB           the most that was resident */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include "support/measure.h"

/* The file is not kept open, and nothing here allocates, so that neither shows in the census. */
static void note(const char *what, const char *value)
{
    char line[512];
    int length = snprintf(line, sizeof line, "%s %.400s\n", what, value);
    const char *path = getenv("CENSUS");
    int file = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (file < 0 || write(file, line, (size_t)length) != length)
        abort();
    close(file);
}

static void note_number(const char *what, long number)
{
    char text[32];
    snprintf(text, sizeof text, "%ld", number);
    note(what, text);
}

static struct start {
    void *(*_Atomic run)(void *);
    void *argument;
} starts[1024];

static void note_this_thread(void *unused)
{
    (void)unused;
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    note("thread", name);
}

static void *begin(void *slot)
{
    struct start *start = slot;
    void *(*run)(void *) = start->run, *argument = start->argument, *result;
    start->run = NULL;
    pthread_cleanup_push(note_this_thread, NULL);
    result = run(argument);
    pthread_cleanup_pop(1);
    return result;
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument)
{
    static _Atomic unsigned count;
    struct start *start = &starts[count++ % (sizeof starts / sizeof *starts)];
    if (start->run)
        return EAGAIN;
    start->run = run;
    start->argument = argument;
    __typeof__(&pthread_create) next = (__typeof__(next))dlsym(RTLD_NEXT, "pthread_create");
    return next(thread, attributes, begin, start);
}

static void note_live_thread(int folder, const char *entry)
{
    char text[300];
    snprintf(text, sizeof text, "%s/comm", entry);
    int file = openat(folder, text, O_RDONLY | O_CLOEXEC);
    ssize_t length = read(file, text, sizeof text);
    close(file);
    if (length > 0) {
        text[length - 1] = '\0';
        note("thread", text);
    }
}

/* Those that the census itself has open, on any thread, are left out. */
static void note_descriptor(int folder, const char *entry)
{
    char file[400] = "";
    if (readlinkat(folder, entry, file, sizeof file - 1) > 0 && strtol(entry, NULL, 10) != folder &&
        !strstr(file, "/census"))
        note("descriptor", file);
}

static void visit(const char *path, void (*each)(int folder, const char *entry))
{
    DIR *folder = opendir(path);
    if (!folder)
        abort();
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            each(dirfd(folder), entry->d_name);
    closedir(folder);
}

__attribute__((destructor)) static void take_census(void)
{
    note_number("heap", heap_kb());
    note_number("peak", process_status("VmHWM:"));
    visit("/proc/self/task", note_live_thread);
    visit("/proc/self/fd", note_descriptor);
}
