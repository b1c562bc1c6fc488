/* Chooses which launches are recorded for the kernel checker.
 *
 * A kernel's first distinct launches are recorded as they are. Those past the limit are merged into
 * one record of what they have in common, which is written again each time that becomes less. So
 * the records are few, and yet every launch is covered by one of them before it starts. */
#include <limits.h>
#include <stdlib.h>

#include "kernels/launch_file.h"
#include "log/log.h"
#include "os/lock.h"
#include "os/table.h"

/* Of one kernel's records. New sizes get more room, so that an argument that counts time steps does
 * not crowd out the one launch of another size. */
#define MAX_WITH_OLD_SIZES 64
#define MAX_WITH_NEW_SIZES 128
#define MAX_WITH_MERGED 256

/* Past this many kernels, the oldest history is dropped. The file still has its records. */
#define MAX_HISTORIES 4096

/* What this process knows to be in the file for one kernel of one source. */
struct history {
    uint64_t key;
    unsigned count;
    uint64_t hashes[2 * MAX_WITH_NEW_SIZES]; /* of launches, and of their sizes alone */
    unsigned full_at; /* The file is known to have at least this many records of the kernel. */
    struct launch_record *merged; /* NULL until one is left out */
    UT_hash_handle hh;
};

static struct history *histories;

/* With the lock held. NULL when memory has run out. */
static struct history *history_of(uint64_t key)
{
    struct history *history;
    HASH_FIND(hh, histories, &key, sizeof key, history);
    if (history)
        return history;
    if (HASH_COUNT(histories) >= MAX_HISTORIES) {
        history = histories;
        HASH_DEL(histories, history);
        free(history->merged);
    } else if (!(history = malloc(sizeof *history))) {
        return NULL;
    }
    *history = (struct history){.key = key};
    HASH_ADD(hh, histories, key, sizeof key, history);
    if (HASH_ADDED(history))
        return history;
    free(history);
    return NULL;
}

static bool has(const struct history *history, uint64_t hash)
{
    for (unsigned i = 0; history && i < history->count; i++)
        if (history->hashes[i] == hash)
            return true;
    return false;
}

static void add(struct history *history, uint64_t hash)
{
    if (history->count < COUNT(history->hashes) && !has(history, hash))
        history->hashes[history->count++] = hash;
}

/* Returns false if there is no room. A record enters the history only after it has been written,
 * since another thread that found it there would start the same launch without writing it. */
static bool record_exactly(uint64_t key, const struct kernel_info *kernel,
                           const struct launch_record *launch)
{
    uint64_t sizes = hash_bytes(HASH_START, &launch->sizes, sizeof launch->sizes);
    uint64_t whole =
        hash_bytes(~sizes, launch->arguments.at, launch->arguments.count * sizeof(struct argument));
    lock();
    struct history *history = history_of(key);
    bool known = has(history, whole);
    unsigned limit = has(history, sizes) ? MAX_WITH_OLD_SIZES : MAX_WITH_NEW_SIZES;
    bool full = history && history->full_at >= limit;
    unlock();
    if (known || full)
        return known;

    bool added = launch_file_add(kernel, launch, false, limit);
    lock();
    history = history_of(key);
    if (history && added) {
        add(history, whole);
        add(history, sizes);
    } else if (history && history->full_at < limit) {
        history->full_at = limit;
    }
    unlock();
    return added;
}

static void merge_sizes(uint64_t *into, const uint64_t *other)
{
    for (unsigned d = 0; d < 3; d++)
        if (into[d] != other[d])
            into[d] = ANY_SIZE;
}

static void merge(struct launch_record *into, const struct launch_record *other)
{
    if (into->sizes.dims < other->sizes.dims)
        into->sizes.dims = other->sizes.dims;
    merge_sizes(into->sizes.global, other->sizes.global);
    merge_sizes(into->sizes.local, other->sizes.local);
    merge_sizes(into->sizes.offset, other->sizes.offset);
    if (into->arguments.count < other->arguments.count)
        into->arguments.count = other->arguments.count;
    for (unsigned i = 0; i < into->arguments.count; i++) {
        struct argument *own = &into->arguments.at[i];
        const struct argument *others = &other->arguments.at[i];
        if (own->size != others->size || memcmp(own->four, others->four, sizeof own->four) != 0)
            *own = (struct argument){.four = {0}};
    }
}

static uint64_t hash_record(const struct launch_record *record)
{
    return hash_bytes(HASH_START, record,
                      offsetof(struct launch_record, arguments.at) +
                          record->arguments.count * sizeof(struct argument));
}

static void record_merged(uint64_t key, const struct kernel_info *kernel,
                          struct launch_record *launch)
{
    lock();
    struct history *history = history_of(key);
    const struct launch_record *before = history ? history->merged : NULL;
    if (before)
        merge(launch, before);
    bool covered = before && hash_record(launch) == hash_record(before);
    unlock();
    if (covered)
        return;

    log_warn_once("\"%s\" has more distinct launches than %s keeps; of the rest, and of any other "
                  "such kernel's, it keeps what they have in common",
                  kernel->name, options.kernel_dir);
    static const struct launch_record anything;
    if (!launch_file_add(kernel, launch, true, MAX_WITH_MERGED))
        launch_file_add(kernel, &anything, true, UINT_MAX);
    lock();
    history = history_of(key);
    if (history && (history->merged || (history->merged = malloc(sizeof *launch))))
        *history->merged = *launch;
    unlock();
}

/* Returns false for a launch that runs nothing, or that any driver refuses. */
static bool read_sizes(struct launch_sizes *sizes, const struct range *range)
{
    static const uint64_t largest = INT64_MAX / 2, largest_group = 1 << 16;
    if (range->dims > 3 || (range->dims && !range->global))
        return false;
    sizes->dims = range->dims ? range->dims : 1;
    for (unsigned d = 0; d < 3; d++) {
        bool given = d < range->dims;
        uint64_t local = given && range->local ? range->local[d] : 1;
        uint64_t offset = given && range->offset ? range->offset[d] : 0;
        sizes->global[d] = given ? range->global[d] : 1;
        /* Some drivers take a local size of 0 for none. */
        sizes->local[d] = given && (!range->local || !local) ? ANY_SIZE : local;
        sizes->offset[d] = offset > largest ? ANY_SIZE : offset;
        if (!sizes->global[d] || sizes->global[d] > largest || local > largest_group)
            return false;
    }
    return true;
}

/* The checker could not find a kernel by a name that was cut short, and no name in a source has a
 * character that JSON would have to escape. */
static bool can_record(const struct kernel_info *kernel)
{
    size_t length = 0;
    while ((unsigned char)kernel->name[length] > ' ' && !strchr("\"\\", kernel->name[length]))
        length++;
    return !kernel->name[length] && length < sizeof kernel->name - 1 &&
           (kernel->saved.kind == SAVED_SOURCE || kernel->saved.kind == SAVED_IN_PARTS);
}

void kernel_launching(const struct launch *made)
{
    KEEP_ERRNO;
    struct kernel_info kernel = kernels_recall(made->kernel);
    struct launch_record launch;
    if (!can_record(&kernel) || !read_sizes(&launch.sizes, &made->range))
        return;
    kernels_get_arguments(made->kernel, &launch.arguments);
    uint64_t key = hash_text(HASH_START ^ kernel.saved.id, kernel.name);
    if (!record_exactly(key, &kernel, &launch))
        record_merged(key, &kernel, &launch);
}
