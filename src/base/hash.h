/* Hash functions. They are seeded anew in each run, so that no input can be crafted to collide;
 * no result may depend on a hash's value. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

extern uint64_t hash_seed;

/* One 64-bit product would not do. A change in a word's top bit passes through it the same way
 * under every seed, and the next word could undo it. */
static inline uint64_t hash_step(uint64_t hash, uint64_t word)
{
    const uint64_t factor = 0x9e3779b97f4a7c15ULL;
#ifdef __SIZEOF_INT128__
    __uint128_t product = (__uint128_t)(hash ^ word) * factor;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    hash = (hash ^ word) * factor;
    hash = (hash ^ hash >> 32) * factor;
    return hash ^ hash >> 32;
#endif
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
