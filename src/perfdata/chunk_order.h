/* A recording's chunks in the order of their earliest moments, made once so that a cursor can start
 * anywhere without passing all the chunks before. Zeroed is empty. */
#pragma once

#include "perfdata/recording.h"

struct chunk_order {
    const struct chunk **chunks;
    size_t count, leaves;
    struct moment *ends; /* a binary tree over the chunks: the latest end below each node */
};

static inline struct moment chunk_start(const struct chunk *chunk)
{
    return (struct moment){chunk->earliest, chunk->locator};
}

/* CHUNKS must not move while the order lasts. */
void chunk_order_init(struct chunk_order *order, const struct chunk *chunks, size_t count);
void chunk_order_deinit(struct chunk_order *order);

/* The first rank from RANK on whose chunk does not end before MOMENT, or else the count. */
size_t chunk_order_find(const struct chunk_order *order, size_t rank, struct moment moment);
