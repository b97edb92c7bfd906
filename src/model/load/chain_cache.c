#include "model/load/chain_cache.h"

#include "base/cache_lines.h"

enum { SET_BITS = 16, HEAD_WORDS = 4 };

struct chain_entry {
    uint64_t halves[2];
    uint32_t additions;
    struct chain_result result;
};

/* The one that was last of use comes first. */
struct chain_set {
    struct chain_entry entries[2];
};

/* The 128 bits of a product, folded. */
static inline uint64_t multiply(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    return hash_step(hash_step(0, a), b);
#endif
}

/* Each place has keys of its own, so the products can be added in any order, and none waits for
 * another. */
static inline void add_pair(struct chain_key *key, const uint64_t *keys, uint64_t a, uint64_t b)
{
    key->halves[0] += multiply(a + keys[0], b + keys[1]);
    key->halves[1] += multiply(a + keys[2], b + keys[3]);
}

static struct chain_set *set_of(const struct chain_cache *cache, const struct chain_key *key)
{
    return &cache->sets[key->halves[0] % (1 << SET_BITS)];
}

struct chain_key chain_cache_key(struct chain_cache *cache, const struct plain_chain *chain,
                                 const struct thread_state *thread, uint64_t leaf)
{
    const uint64_t *callers = chain->words + 2;
    size_t count = chain->count - 2;
    if (!cache->sets)
        cache->sets = cache_lines_allocate(sizeof *cache->sets << SET_BITS, &cache->block);
    while (cache->keys.count < 2 * (HEAD_WORDS + count + 1)) {
        uint64_t next = hash_u64(cache->keys.count);
        vec_push(&cache->keys, next);
    }
    const uint64_t *keys = cache->keys.items;
    struct chain_key key = {.additions = thread->user_stamp.additions};
    add_pair(&key, keys, (uint64_t)thread->user_stamp.lineage << 32 | thread->kernel_stamp.lineage,
             (uint64_t)chain->event->index << 32 | count << 8 | chain->cpumode);
    add_pair(&key, keys + 4, chain->words[0], leaf);
    keys += 2 * HEAD_WORDS;
    for (size_t i = 0; i + 1 < count; i += 2)
        add_pair(&key, keys + 2 * i, callers[i], callers[i + 1]);
    if (count % 2)
        add_pair(&key, keys + 2 * (count - 1), callers[count - 1], 0);
    prefetch(set_of(cache, &key));
    return key;
}

static bool is_for(const struct chain_entry *entry, const struct chain_key *key)
{
    return entry->halves[0] == key->halves[0] && entry->halves[1] == key->halves[1];
}

bool chain_cache_find(struct chain_cache *cache, const struct chain_key *key,
                      struct chain_result *result)
{
    struct chain_entry *entries = set_of(cache, key)->entries;
    if (!is_for(entries, key)) {
        struct chain_entry second = entries[1];
        if (!is_for(&second, key))
            return false;
        entries[1] = entries[0];
        entries[0] = second;
    }
    *result = entries->result;
    return stamp_still_holds((struct space_stamp){0, entries->additions}, result->all_mapped,
                             (struct space_stamp){0, key->additions});
}

void chain_cache_add(struct chain_cache *cache, const struct chain_key *key,
                     struct chain_result result)
{
    struct chain_entry *entries = set_of(cache, key)->entries;
    if (!is_for(entries, key))
        entries[1] = entries[0];
    entries[0] = (struct chain_entry){{key->halves[0], key->halves[1]}, key->additions, result};
}

void chain_cache_deinit(struct chain_cache *cache)
{
    free(cache->block);
    vec_deinit(&cache->keys);
    *cache = (struct chain_cache){0};
}
