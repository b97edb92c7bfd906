/* Remembers what recent callchains came to, so that a chain seen before costs one probe. A chain is
 * known by a fingerprint of 128 bits, under keys that are new in each run. The cache has a fixed
 * size: a new chain pushes out an older one. Zeroed is empty. */
#pragma once

#include "model/machine/stack_reader.h"
#include "model/profile/ids.h"

struct chain_cache {
    struct chain_set *sets;
    void *block;
    VEC(uint64_t) keys;
};

/* Stands for everything that decides a plain callchain's stack. */
struct chain_key {
    uint64_t halves[2];
    uint32_t additions; /* of the user space's stamp */
};

struct chain_result {
    stack_id stack;
    uint8_t end; /* enum stack_end */
    bool all_mapped;
};

/* Whether the sample's chain begins with a marker and its address. */
static inline bool chain_can_be_cached(const struct sample *sample)
{
    const uint64_t *chain = sample->callchain;
    return sample->callchain_count >= 2 && chain[0] >= CONTEXT_MAX && chain[1] == sample->ip &&
           chain[1] < CONTEXT_MAX;
}

/* Of the sampled address, only its stack_leaf_key LEAF is a part. The key's slot is prefetched. */
struct chain_key chain_cache_key(struct chain_cache *cache, const struct plain_chain *chain,
                                 const struct thread_state *thread, uint64_t leaf);
bool chain_cache_find(struct chain_cache *cache, const struct chain_key *key,
                      struct chain_result *result);
void chain_cache_add(struct chain_cache *cache, const struct chain_key *key,
                     struct chain_result result);
void chain_cache_deinit(struct chain_cache *cache);
