/* Remembers what recent callchains came to, so that a chain seen before costs one probe; and what
 * their tails did, which are their outer addresses. Each is known by a fingerprint of 128 bits,
 * under keys that are new in each run. The cache has a fixed size: a new entry pushes out an older
 * one. Zeroed is empty. */
#pragma once

#include "model/load/stack_finder.h"

struct chain_cache {
    struct chain_set *sets;
    void *block;
    VEC(uint64_t) keys;
};

struct fingerprint {
    uint64_t halves[2];
};

/* Stands for everything that decides a plain callchain's stack. */
struct chain_key {
    struct fingerprint whole;
    struct fingerprint tail; /* of the `tail_length` outermost addresses */
    uint32_t tail_length;    /* an even number */
    uint32_t additions;      /* of the user space's stamp */
};

/* Whether the sample's chain begins with a marker and its address. */
static inline bool chain_can_be_cached(const struct sample *sample)
{
    const uint64_t *chain = sample->callchain;
    return sample->callchain_count >= 2 && chain[0] >= CONTEXT_MAX && chain[1] == sample->ip &&
           chain[1] < CONTEXT_MAX;
}

/* Of the sampled address, only its stack_leaf_key LEAF is a part. The whole's slot is prefetched.
 */
void chain_cache_key(struct chain_cache *cache, const struct plain_chain *chain,
                     const struct thread_state *thread, uint64_t leaf, struct chain_key *key);
/* Takes the two innermost addresses off the key's tail. */
void chain_key_shorten(const struct chain_cache *cache, const struct plain_chain *chain,
                       struct chain_key *key);

void chain_cache_prefetch(const struct chain_cache *cache, const struct fingerprint *print);
bool chain_cache_find(struct chain_cache *cache, const struct fingerprint *print,
                      uint32_t additions, struct found_callers *found);
void chain_cache_add(struct chain_cache *cache, const struct fingerprint *print, uint32_t additions,
                     const struct found_callers *found);
void chain_cache_deinit(struct chain_cache *cache);
