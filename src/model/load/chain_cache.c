#include "model/load/chain_cache.h"

enum { SLOT_BITS = 16, RING_WORDS = 1 << 20, LONGEST_CHAIN = 1024 };

struct chain_slot {
    uint32_t hash;
    uint32_t position; /* the low bits of `written` */
};

/* In the ring, followed by the callers. */
struct chain_entry {
    uint64_t head[4];
    struct space_stamp stamp;
    struct chain_result result;
};

enum { ENTRY_WORDS = sizeof(struct chain_entry) / sizeof(uint64_t) };

bool chain_key_init(struct chain_key *key, const struct sample *sample,
                    const struct thread_state *thread, uint64_t leaf)
{
    const uint64_t *chain = sample->callchain;
    if (sample->callchain_count < 2 || sample->callchain_count > LONGEST_CHAIN ||
        chain[0] < CONTEXT_MAX || chain[1] != sample->ip || chain[1] >= CONTEXT_MAX)
        return false;
    key->callers = chain + 2;
    key->count = sample->callchain_count - 2;
    key->stamp = thread->user_stamp;
    key->head[0] = (uint64_t)thread->user_stamp.lineage << 32 | thread->kernel_stamp.lineage;
    key->head[1] = (uint64_t)sample->event->index << 32 | key->count << 8 | sample->cpumode;
    key->head[2] = chain[0];
    key->head[3] = leaf;
    /* Two sums are enough to spread chains, and far cheaper than mixing each address. */
    uint64_t sum = key->head[0] + key->head[1] + leaf;
    uint64_t sum_of_sums = 0;
    for (size_t i = 0; i < key->count; i++) {
        sum += key->callers[i];
        sum_of_sums += sum;
    }
    key->hash = hash_step(hash_u64(sum), sum_of_sums);
    return true;
}

static struct chain_slot *slot_of(const struct chain_cache *cache, const struct chain_key *key)
{
    return &cache->slots[key->hash >> (64 - SLOT_BITS)];
}

bool chain_cache_find(const struct chain_cache *cache, const struct chain_key *key,
                      struct chain_result *result)
{
    if (!cache->slots)
        return false;
    struct chain_slot slot = *slot_of(cache, key);
    uint32_t age = (uint32_t)cache->written - slot.position;
    if (slot.hash != (uint32_t)key->hash || age > RING_WORDS)
        return false;
    const uint64_t *words = cache->ring + slot.position % RING_WORDS;
    const struct chain_entry *entry = (const struct chain_entry *)words;
    *result = entry->result;
    return stamp_still_holds(entry->stamp, result->all_mapped, key->stamp) &&
           !memcmp(entry->head, key->head, sizeof key->head) &&
           !memcmp(words + ENTRY_WORDS, key->callers, key->count * sizeof *words);
}

void chain_cache_add(struct chain_cache *cache, const struct chain_key *key,
                     struct chain_result result)
{
    /* An entry at the end of the ring runs on into spare room, and does not wrap. */
    if (!cache->slots) {
        cache->slots = NEW(struct chain_slot, 1 << SLOT_BITS);
        cache->ring = NEW(uint64_t, RING_WORDS + ENTRY_WORDS + LONGEST_CHAIN);
    }
    uint64_t *words = cache->ring + cache->written % RING_WORDS;
    struct chain_entry *entry = (struct chain_entry *)words;
    memcpy(entry->head, key->head, sizeof key->head);
    entry->stamp = key->stamp;
    entry->result = result;
    memcpy(words + ENTRY_WORDS, key->callers, key->count * sizeof *words);
    *slot_of(cache, key) = (struct chain_slot){(uint32_t)key->hash, (uint32_t)cache->written};
    cache->written += ENTRY_WORDS + key->count;
}

void chain_cache_deinit(struct chain_cache *cache)
{
    free(cache->slots);
    free(cache->ring);
    *cache = (struct chain_cache){0};
}
