/* uthash, set up for another program's process: it survives a failed allocation. */
#ifndef CLAUTOFLUSH_OS_TABLE_H
#define CLAUTOFLUSH_OS_TABLE_H

#include <stdint.h>
#include <string.h>

/* Every key is a run of pointers. uthash picks a bucket by the low bits, which alignment leaves
 * empty, so multiply by 2^64 / phi and keep the high half. */
static inline unsigned hash_pointers(const void *key, size_t size)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < size; at += sizeof(uintptr_t)) {
        uintptr_t word;
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    }
    return (unsigned)(hash >> 32);
}

/* FNV-1a, for names that must be the same in every run. */
#define HASH_START 0xcbf29ce484222325U

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at++)
        hash = (hash ^ ((const unsigned char *)bytes)[at]) * 0x100000001b3U;
    return hash;
}

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

#define HASH_FUNCTION(key, size, hash) ((hash) = hash_pointers(key, size))
#define HASH_NONFATAL_OOM 1
#include <uthash.h>
#include <utlist.h>

/* Whether HASH_ADD found the memory to add this item. */
#define HASH_ADDED(item) ((item)->hh.tbl != NULL)

#endif
