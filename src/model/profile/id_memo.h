/* A number for each id, which is as fast as an array, and yet is emptied in proportion to what it
 * holds. So many small queries can share one. Zeroed is empty. */
#pragma once

#include "base/intern.h"
#include "base/vec.h"

struct id_memo {
    uint32_t *values; /* plus one */
    size_t capacity;
    VEC(uint32_t) ids;
};

/* Empties it, and makes room for the ids below COUNT. */
void id_memo_reset(struct id_memo *memo, size_t count);
void id_memo_deinit(struct id_memo *memo);

/* NO_ID if not set. */
static inline uint32_t id_memo_get(const struct id_memo *memo, uint32_t id)
{
    return memo->values[id] - 1;
}

static inline uint32_t id_memo_set(struct id_memo *memo, uint32_t id, uint32_t value)
{
    vec_push(&memo->ids, id);
    memo->values[id] = value + 1;
    return value;
}
