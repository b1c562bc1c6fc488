#include "findings/auditors.h"
#include "os/memory.h"

/* A run with this many findings has failed already, and need not be slow as well. */
#define HURRY_AFTER 8

static struct paid {
    struct sites sites;
    bool guilty;
    UT_hash_handle hh;
} * paid;

static struct paid *lookup(struct sites sites)
{
    struct paid *entry;
    HASH_FIND(hh, paid, &sites, sizeof sites, entry);
    return entry;
}

uint64_t grace_ms(struct sites sites)
{
    /* The library's own delay must not look like a hang. */
    uint64_t grace = options.grace_ms;
    if (options.hang_after_ms && grace > options.hang_after_ms / 2)
        grace = options.hang_after_ms / 2;
    return lookup(sites) ? 0 : finding_count < HURRY_AFTER ? grace : grace / 4;
}

void grace_pay(struct sites sites, bool guilty)
{
    KEEP_ERRNO;
    struct paid *entry = lookup(sites);
    if (entry) {
        entry->guilty |= guilty;
    } else if ((entry = allocate(sizeof *entry))) {
        *entry = (struct paid){.sites = sites, .guilty = guilty};
        HASH_ADD(hh, paid, sites, sizeof sites, entry);
        if (!HASH_ADDED(entry))
            deallocate(entry);
    }
}

bool grace_was_guilty(struct sites sites)
{
    const struct paid *entry = lookup(sites);
    return entry && entry->guilty;
}
