#include "base/string_pool.h"

struct pooled {
    const char *bytes;
    size_t length;
};

/* Strings whose hashes collide take the next free hash. Leaves that one in *HASH. */
static uint32_t search(const struct string_pool *pool, const char *bytes, size_t length,
                       uint64_t *hash)
{
    for (*hash = hash_step(hash_bytes(bytes, length), length);; ++*hash) {
        uint32_t id = intern_find_u64(&pool->hashes, *hash);
        if (id == NO_ID)
            return id;
        const struct pooled *known = stable_at(&pool->strings, id, sizeof *known);
        if (known->length == length && (!length || !memcmp(known->bytes, bytes, length)))
            return id;
    }
}

uint32_t string_pool_add_bytes(struct string_pool *pool, const char *bytes, size_t length)
{
    uint64_t hash;
    uint32_t id = search(pool, bytes, length, &hash);
    if (id != NO_ID)
        return id;
    struct pooled copy = {arena_string(&pool->arena, bytes, length), length};
    intern_u64(&pool->hashes, hash);
    return stable_append(&pool->strings, &copy, sizeof copy);
}

uint32_t string_pool_add(struct string_pool *pool, const char *string)
{
    return string_pool_add_bytes(pool, string, strlen(string));
}

uint32_t string_pool_find(const struct string_pool *pool, const char *string)
{
    uint64_t hash;
    return search(pool, string, strlen(string), &hash);
}

const char *string_pool_get(const struct string_pool *pool, uint32_t id)
{
    return ((const struct pooled *)stable_at(&pool->strings, id, sizeof(struct pooled)))->bytes;
}

void string_pool_deinit(struct string_pool *pool)
{
    intern_deinit(&pool->hashes);
    stable_deinit(&pool->strings);
    arena_deinit(&pool->arena);
}
