/* Words the findings, once per pair of call sites, and the summary. */
#include "findings/finding.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/lock.h"
#include "base/memory.h"
#include "base/table.h"

static const char *const ids[] = {"unflushed-dependency", "unflushed-poll", "unflushed-callback"};

/* A pair of stacks. Several may turn out to be the same pair of lines. */
struct sighting {
    struct job job;
    struct sighting_key {
        const char *id, *owed_call, *needing_call;
        call_site owed, needing;
    } key;
    enum finding_kind kind;
    unsigned owed_queue, waiting_queue;
    char kernel[128];
    uint64_t count, fingerprint;
    struct sighting *first; /* the one that was printed for these lines; NULL until resolved */
    UT_hash_handle hh;
};

_Atomic uint64_t finding_count;
static struct sighting *sightings;

/* The same for every run of one build, wherever that is installed. */
static uint64_t hash_place(uint64_t hash, const char *call, const struct place *place)
{
    uint64_t number = place->line ? (uint64_t)place->line : place->offset;
    hash = hash_text(hash_text(hash, call), file_name(place->line ? place->file : place->module));
    return hash_bytes(hash, &number, sizeof number);
}

static void put_side(struct message *message, const char *key, const char *call, unsigned queue,
                     const char *kernel, const struct place *place)
{
    message_line(message, "  %-10s %s", kernel ? "unflushed:" : "needed by:", call);
    if (kernel && *kernel)
        message_text(message, " \"%s\"", kernel);
    message_text(message, " on queue %u, at ", queue);
    place_text(message, place);

    message_open(message, key, '{');
    message_string(message, "call", call);
    message_number(message, "queue", queue);
    message_string(message, "kernel", kernel && *kernel ? kernel : NULL);
    place_json(message, "site", place);
    message_close(message, '}');
}

static void put_fingerprint(struct message *message, const struct sighting *sighting)
{
    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, sighting->fingerprint);
    message_text(message, " [%s %s]", sighting->key.id, fingerprint);
    message_string(message, "id", sighting->key.id);
    message_string(message, "fingerprint", fingerprint);
}

static void print(const struct sighting *sighting, const struct place places[2])
{
    struct message message;
    unsigned owed = sighting->owed_queue;
    if (options.log < LOG_WARN || !message_begin(&message, "finding"))
        return;
    if (sighting->kind == UNFLUSHED_DEPENDENCY)
        message_text(&message, "queue %u waits for queue %u, which was not flushed",
                     sighting->waiting_queue, owed);
    else
        message_text(&message, "an event is %s, but queue %u was not flushed",
                     sighting->kind == UNFLUSHED_POLL ? "polled" : "awaited by callback", owed);
    put_fingerprint(&message, sighting);
    put_side(&message, "unflushed", sighting->key.owed_call, owed, sighting->kernel, &places[0]);
    put_side(&message, "needed_by", sighting->key.needing_call, sighting->waiting_queue, NULL,
             &places[1]);
    message_line(&message, "  Add clFlush(queue %u) after the %s at ", owed,
                 sighting->key.owed_call);
    place_text(&message, &places[0]);
    message_send(&message);
}

static struct sighting *first_like(struct sighting *sighting)
{
    for (struct sighting *other = sightings; other; other = other->hh.next)
        if (other->first == other && other->fingerprint == sighting->fingerprint)
            return other;
    return sighting;
}

static void resolve_and_print(struct job *job)
{
    struct sighting *sighting = (struct sighting *)job;
    const struct sighting_key *key = &sighting->key;
    struct place places[2];
    struct symbols *symbols = symbols_open();
    site_resolve(symbols, key->owed, &places[0]);
    site_resolve(symbols, key->needing, &places[1]);
    symbols_close(symbols);

    lock();
    uint64_t hash = hash_place(hash_text(HASH_START, key->id), key->owed_call, &places[0]);
    sighting->fingerprint = hash_place(hash, key->needing_call, &places[1]);
    sighting->first = first_like(sighting);
    unlock();
    if (sighting->first == sighting)
        print(sighting, places);
}

void finding_add(const struct finding *finding)
{
    KEEP_ERRNO;
    if (finding->kind > UNFLUSHED_CALLBACK)
        return;
    finding_count++;
    const struct finding_side *owed = &finding->unflushed, *needing = &finding->needed_by;
    struct sighting_key key = {ids[finding->kind], owed->call, needing->call, owed->site,
                               needing->site};
    struct sighting *sighting;
    HASH_FIND(hh, sightings, &key, sizeof key, sighting);
    if (sighting) {
        sighting->count++;
        return;
    }
    if (!(sighting = allocate(sizeof *sighting)))
        return;
    *sighting = (struct sighting){
        {resolve_and_print, NULL}, key, finding->kind, owed->queue, needing->queue, .count = 1};
    snprintf(sighting->kernel, sizeof sighting->kernel, "%s", finding->kernel);
    HASH_ADD(hh, sightings, key, sizeof key, sighting);
    if (HASH_ADDED(sighting))
        lock_defer(&sighting->job);
    else
        free(sighting);
}

static void put_counts(struct message *message)
{
    message_open(message, "counts", '[');
    for (const struct sighting *first = sightings; first; first = first->hh.next) {
        if (first->first != first)
            continue;
        uint64_t count = 0;
        for (const struct sighting *other = sightings; other; other = other->hh.next)
            count += other->first == first ? other->count : 0;
        message_open(message, NULL, '{');
        message_line(message, "  %" PRIu64 " x %s, needed by %s", count, first->key.owed_call,
                     first->key.needing_call);
        put_fingerprint(message, first);
        message_number(message, "count", count);
        message_close(message, '}');
    }
    message_close(message, ']');
}

static bool begin_summary(struct message *message, bool saw_opencl, uint64_t flushes)
{
    if (options.log < (finding_count ? LOG_WARN : LOG_INFO) || !message_begin(message, "summary"))
        return false;
    unsigned distinct = 0;
    for (const struct sighting *sighting = sightings; sighting; sighting = sighting->hh.next)
        distinct += sighting->first == sighting;
    if (saw_opencl)
        message_text(message, "%u finding%s, %" PRIu64 " flush%s inserted", distinct,
                     distinct == 1 ? "" : "s", flushes, flushes == 1 ? "" : "es");
    else
        message_text(message, "saw no OpenCL call in %s", program_invocation_short_name);
    message_boolean(message, "saw_opencl", saw_opencl);
    message_number(message, "findings", distinct);
    message_number(message, "inserted_flushes", flushes);
    put_counts(message);
    return true;
}

void finding_summary(uint64_t inserted_flushes)
{
    struct message message;
    lock();
    bool begun = begin_summary(&message, true, inserted_flushes);
    unlock();
    if (begun)
        message_send(&message);
}

void finding_start(void)
{
}

void finding_summary_unused(void)
{
    struct message message;
    if (begin_summary(&message, false, 0))
        message_send(&message);
}

/* The parent reports its own. The records are left, since this thread may be printing one. */
void finding_after_fork(void)
{
    HASH_CLEAR(hh, sightings);
    finding_count = 0;
}
