#include "model/load/chain_cache.h"

#include "base/cache_lines.h"

enum { SET_BITS = 16, HEAD_WORDS = 8 };

struct chain_entry {
    struct fingerprint print;
    uint32_t additions;
    struct found_callers found;
};

/* The one that was last of use comes first. */
struct chain_set {
    struct chain_entry entries[2];
};

/* A sum of such products, under random keys, as in the hash NH. Each place has keys of its own, so
 * no product waits for another. */
static inline void add_pair(struct fingerprint *print, const uint64_t *keys, uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    __uint128_t product = (__uint128_t)(a + keys[0]) * (b + keys[1]);
    print->halves[0] += (uint64_t)product;
    print->halves[1] += (uint64_t)(product >> 64);
#else
    print->halves[0] += hash_step(hash_step(keys[0], a), b);
    print->halves[1] += hash_step(hash_step(keys[1], b), a);
#endif
}

/* Places count from the outermost address, so that a tail's sum is a part of the whole's. */
static inline void add_addresses(struct fingerprint *print, const uint64_t *keys,
                                 const struct plain_chain *chain, size_t place)
{
    const uint64_t *outer = chain->words + chain->count - 1 - place;
    add_pair(print, keys + HEAD_WORDS + place, outer[0], outer[-1]);
}

static struct chain_set *set_of(const struct chain_cache *cache, const struct fingerprint *print)
{
    return &cache->sets[(print->halves[0] ^ print->halves[1]) % (1 << SET_BITS)];
}

static __attribute__((noinline)) void make_keys(struct chain_cache *cache, size_t count)
{
    if (!cache->sets)
        cache->sets = cache_lines_allocate(sizeof *cache->sets << SET_BITS, &cache->block);
    while (cache->keys.count < count) {
        uint64_t next = hash_u64(cache->keys.count);
        vec_push(&cache->keys, next);
    }
}

void chain_cache_key(struct chain_cache *cache, const struct plain_chain *chain,
                     const struct thread_state *thread, uint64_t leaf, struct chain_key *key)
{
    size_t count = chain->count - 2, paired = count - count % 2;
    if (cache->keys.count < HEAD_WORDS + count)
        make_keys(cache, HEAD_WORDS + count);
    const uint64_t *keys = cache->keys.items;
    struct fingerprint print = {0};
    add_pair(&print, keys,
             (uint64_t)thread->user_stamp.lineage << 32 | thread->kernel_stamp.lineage,
             (uintptr_t)thread->files);
    add_pair(&print, keys + 2, chain->event->index, 0);
    for (size_t place = 0; place < paired; place += 2)
        add_addresses(&print, keys, chain, place);
    key->tail = print;
    key->tail_length = (uint32_t)paired;
    key->additions = thread->user_stamp.additions;
    add_pair(&print, keys + 4, chain->words[0], leaf);
    add_pair(&print, keys + 6, count << 8 | chain->cpumode, count % 2 ? chain->words[2] : 0);
    key->whole = print;
    prefetch(set_of(cache, &print));
}

void chain_key_shorten(const struct chain_cache *cache, const struct plain_chain *chain,
                       struct chain_key *key)
{
    struct fingerprint pair = {0};
    key->tail_length -= 2;
    add_addresses(&pair, cache->keys.items, chain, key->tail_length);
    key->tail.halves[0] -= pair.halves[0];
    key->tail.halves[1] -= pair.halves[1];
}

void chain_cache_prefetch(const struct chain_cache *cache, const struct fingerprint *print)
{
    prefetch(set_of(cache, print));
}

static bool is_for(const struct chain_entry *entry, const struct fingerprint *print)
{
    return entry->print.halves[0] == print->halves[0] && entry->print.halves[1] == print->halves[1];
}

bool chain_cache_find(struct chain_cache *cache, const struct fingerprint *print,
                      uint32_t additions, struct found_callers *found)
{
    struct chain_entry *entries = set_of(cache, print)->entries;
    if (!is_for(entries, print)) {
        struct chain_entry second = entries[1];
        if (!is_for(&second, print))
            return false;
        entries[1] = entries[0];
        entries[0] = second;
    }
    *found = entries->found;
    return stamp_still_holds((struct space_stamp){0, entries->additions}, entries->found.all_mapped,
                             (struct space_stamp){0, additions});
}

void chain_cache_add(struct chain_cache *cache, const struct fingerprint *print, uint32_t additions,
                     const struct found_callers *found)
{
    struct chain_entry *entries = set_of(cache, print)->entries;
    if (!is_for(entries, print))
        entries[1] = entries[0];
    entries[0] = (struct chain_entry){*print, additions, *found};
}

void chain_cache_deinit(struct chain_cache *cache)
{
    free(cache->block);
    vec_deinit(&cache->keys);
    *cache = (struct chain_cache){0};
}
