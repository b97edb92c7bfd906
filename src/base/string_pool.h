/* Gives each distinct string a dense id and a lasting copy. Zeroed is empty. One thread at a time
 * may add or search, while any thread calls `string_pool_get` with ids that it knows of. */
#pragma once

#include "base/arena.h"
#include "base/intern.h"
#include "base/stable_array.h"

struct string_pool {
    struct intern_table hashes;
    struct stable_array strings;
    struct arena arena;
};

uint32_t string_pool_add_bytes(struct string_pool *pool, const char *bytes, size_t length);
uint32_t string_pool_add(struct string_pool *pool, const char *string);
/* The string's id, or NO_ID. */
uint32_t string_pool_find(const struct string_pool *pool, const char *string);
const char *string_pool_get(const struct string_pool *pool, uint32_t id);
void string_pool_deinit(struct string_pool *pool);
