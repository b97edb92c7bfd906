/* A hash table that gives each distinct key a dense id: 0, 1, 2... in order of arrival. Values
 * live in arrays of the caller's, indexed by id. Keys have one fixed size, are compared as bytes
 * (so leave no padding), and lie in `keys` in id order. Zeroed is empty. Not thread-safe, but
 * any number of threads may search a table that none changes. */
#pragma once

#include "base/hash.h"

#include <stdbool.h>

#define NO_ID UINT32_MAX

struct intern_slot {
    uint32_t hash, id_plus_one;
};

struct intern_table {
    void *keys;
    struct intern_slot *slots;
    uint32_t count, capacity, mask;
};

void intern_grow(struct intern_table *table, size_t key_size);
/* Makes room for COUNT keys in all. */
void intern_reserve(struct intern_table *table, size_t key_size, size_t count);
/* Ends the table, handing its keys to the caller to free. */
void *intern_take_keys(struct intern_table *table);
void intern_deinit(struct intern_table *table);

static inline struct intern_slot *intern_probe(const struct intern_table *table, const void *key,
                                               size_t size, uint32_t hash)
{
    for (uint32_t at = hash;; at++) {
        struct intern_slot *slot = &table->slots[at & table->mask];
        if (!slot->id_plus_one ||
            (slot->hash == hash &&
             !memcmp((const char *)table->keys + (slot->id_plus_one - 1) * size, key, size)))
            return slot;
    }
}

/* The key's id, or NO_ID. */
static inline uint32_t intern_find(const struct intern_table *table, const void *key, size_t size)
{
    if (!table->slots)
        return NO_ID;
    return intern_probe(table, key, size, (uint32_t)hash_bytes(key, size))->id_plus_one - 1;
}

/* For a caller that can tell a hash before it knows the key, and so can have several slots fetched
 * at once. All of that table's keys must then be given with their hashes. */
static inline void intern_prefetch(const struct intern_table *table, uint32_t hash)
{
    if (table->slots)
        __builtin_prefetch(&table->slots[hash & table->mask]);
}

static inline uint32_t intern_hashed(struct intern_table *table, const void *key, size_t size,
                                     uint32_t hash)
{
    if (__builtin_expect(table->count == table->capacity, 0))
        intern_grow(table, size);
    struct intern_slot *slot = intern_probe(table, key, size, hash);
    if (!slot->id_plus_one) {
        memcpy((char *)table->keys + table->count * size, key, size);
        *slot = (struct intern_slot){hash, ++table->count};
    }
    return slot->id_plus_one - 1;
}

/* The key's id. A new key gets the table's previous count. */
static inline uint32_t intern(struct intern_table *table, const void *key, size_t size)
{
    return intern_hashed(table, key, size, (uint32_t)hash_bytes(key, size));
}

static inline uint32_t intern_u64(struct intern_table *table, uint64_t key)
{
    return intern(table, &key, sizeof key);
}

static inline uint32_t intern_find_u64(const struct intern_table *table, uint64_t key)
{
    return intern_find(table, &key, sizeof key);
}
