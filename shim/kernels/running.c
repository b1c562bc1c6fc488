/* In serial mode, keeps a file in KERNEL_DIR for the launch that each thread is making. It is
 * written before the driver gets the launch, so it is still there if the process is killed. */
#include <limits.h>
#include <unistd.h>

#include "kernels/kernels.h"
#include "model/thread.h"
#include "os/module.h"
#include "sites/site.h"

static _Thread_local bool has_failed;

static void name_file(char path[PATH_MAX], const char *suffix)
{
    snprintf(path, PATH_MAX, "%s/%d-%d.%s", options.kernel_dir, getpid(), thread_self->id, suffix);
}

static void put_sizes(struct message *message, const char *key, const size_t *sizes, cl_uint dims)
{
    if (!sizes || dims > 3)
        return;
    message_open(message, key, '[');
    for (cl_uint i = 0; i < dims; i++)
        message_number(message, NULL, sizes[i]);
    message_close(message, ']');
}

/* Only the module and offset are given, since to look up a line at every launch would be slow. */
static void put_caller(struct message *message, const char *return_address)
{
    struct module module;
    if (!module_find(return_address - 1, &module))
        return;
    struct place place = {.offset = (uintptr_t)return_address - 1 - module.bias};
    snprintf(place.module, sizeof place.module, "%s",
             *module.path ? module.path : program_invocation_name);
    place_json(message, "site", &place);
}

void running_begin(const struct launch *launch)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    struct message message;
    if (!message_begin(&message, "running"))
        return;
    struct kernel_info kernel = kernels_recall(launch->kernel);
    const struct range *range = &launch->range;
    char path[PATH_MAX];
    message_text(&message, "kernel \"%s\" was launched, and was not seen to complete", kernel.name);
    message_number(&message, "thread", (uint64_t)thread_self->id);
    message_string(&message, "kernel", kernel.name);
    put_sizes(&message, "global", range->global, range->dims);
    put_sizes(&message, "local", range->local, range->dims);
    put_sizes(&message, "offset", range->offset, range->dims);
    put_caller(&message, PEEK(thread_self->caller));
    if (saved_source_path(path, &kernel.saved))
        message_string(&message, "source", path);
    name_file(path, "running");
    if (message_end(&message))
        kernel_dir_write(path, message.json.data);
    message_free(&message);
    has_failed = false;
}

void running_fails(UNUSED struct thread *self, UNUSED cl_int error)
{
    has_failed = true;
}

/* Only a thread's first failure is kept, because after a device is lost every launch fails. */
void running_end(UNUSED const struct need *ended)
{
    KEEP_ERRNO;
    NO_CANCELLATION;
    char running[PATH_MAX], failed[PATH_MAX];
    name_file(running, "running");
    name_file(failed, "failed");
    if (!has_failed || access(failed, F_OK) == 0 || rename(running, failed) != 0)
        unlink(running);
}
