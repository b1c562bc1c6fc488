/* exit_beside_constructor PLUG-IN WAY: a thread is in the plug-in's constructor, and so holds the
 * dynamic linker's lock, until one of the program's exit handlers lets it go. This file is the
 * plug-in too. */
#include <dlfcn.h>
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

#include "check.h"

#ifdef PLUGIN

extern sem_t loading, stopping;

__attribute__((constructor)) static void load(void)
{
    sem_post(&loading);
    sem_wait(&stopping);
}

#else

sem_t loading, stopping;
static pthread_t opener;

static void *open_plugin(void *path)
{
    CHECK(dlopen(path, RTLD_NOW));
    return NULL;
}

static void shut_down(void)
{
    sem_post(&stopping);
    pthread_join(opener, NULL);
    puts("stopped");
}

int main(int count, char **arguments)
{
    CHECK(count == 3);
    alarm(20);
    sem_init(&loading, 0, 0);
    sem_init(&stopping, 0, 0);
    atexit(shut_down);
    pthread_create(&opener, NULL, open_plugin, arguments[1]);
    sem_wait(&loading);
    if (strcmp(arguments[2], "dup2") == 0)
        CHECK(dup2(STDOUT_FILENO, STDERR_FILENO) == STDERR_FILENO);
    if (strcmp(arguments[2], "errx") == 0)
        errx(0, "leaving");
    if (strcmp(arguments[2], "return") != 0)
        exit(0);
}

#endif
