/* Remembers what recent callchains came to, so that a chain seen before costs one probe. It has a
 * fixed size: a new chain overwrites the oldest. Zeroed is empty. */
#pragma once

#include "model/machine/machine.h"
#include "model/profile/ids.h"

struct chain_cache {
    struct chain_slot *slots;
    uint64_t *ring;
    uint64_t written; /* words, ever */
};

/* Everything that decides a plain callchain's stack. Of the sampled address, only its
 * stack_leaf_key is a part. */
struct chain_key {
    uint64_t head[4];
    struct space_stamp stamp;
    const uint64_t *callers;
    size_t count;
    uint64_t hash;
};

struct chain_result {
    stack_id stack;
    uint8_t end; /* enum stack_end */
    bool all_mapped;
};

/* False if the sample's chain is too long, or does not begin with a marker and its address. */
bool chain_key_init(struct chain_key *key, const struct sample *sample,
                    const struct thread_state *thread, uint64_t leaf);
bool chain_cache_find(const struct chain_cache *cache, const struct chain_key *key,
                      struct chain_result *result);
void chain_cache_add(struct chain_cache *cache, const struct chain_key *key,
                     struct chain_result result);
void chain_cache_deinit(struct chain_cache *cache);
