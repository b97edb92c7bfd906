/* An append-only array whose items never move, so that other threads may go on reading the items
 * they know of while one thread appends. Zeroed is empty. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { STABLE_FIRST_BITS = 6 };

struct stable_array {
    void *segments[33 - STABLE_FIRST_BITS]; /* each twice as long as the one before */
    _Atomic uint32_t count;
};

static inline void *stable_at(const struct stable_array *array, uint32_t index, size_t size)
{
    uint64_t shifted = (uint64_t)index + (1U << STABLE_FIRST_BITS);
    int top = 63 - __builtin_clzll(shifted);
    return (char *)array->segments[top - STABLE_FIRST_BITS] + (shifted - (1ULL << top)) * size;
}

/* Copies ITEM to the end and returns its index. */
uint32_t stable_append(struct stable_array *array, const void *item, size_t size);
void stable_deinit(struct stable_array *array);
