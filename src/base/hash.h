/* Hash functions. They are seeded anew in each run, so that no input can be crafted to collide;
 * no result may depend on a hash's value. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

extern uint64_t hash_seed;

static inline uint64_t hash_step(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
    return hash ^ (hash >> 32);
}

static inline uint64_t hash_u64(uint64_t word)
{
    return hash_step(hash_step(hash_seed, word), 0);
}

static inline uint64_t hash_bytes(const void *bytes, size_t size)
{
    const char *at = bytes;
    uint64_t hash = hash_seed;
    uint64_t word = 0;
    for (; size >= sizeof word; at += sizeof word, size -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash_step(hash, word);
    }
    word = 0;
    if (size)
        memcpy(&word, at, size);
    return hash_step(hash, word);
}
