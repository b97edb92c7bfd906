/* Memory for a table that is probed at random: no slot of a size that divides a cache line lies
 * across two. */
#pragma once

#include "base/memory.h"

#include <stdint.h>

enum { CACHE_LINE = 64 };

/* GCC takes a function that only prefetches for one without effect, and drops its calls. */
static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}

/* SIZE zeroed bytes. *BLOCK is what to free. */
static inline void *cache_lines_allocate(size_t size, void **block)
{
    char *bytes = *block = xcalloc(size + CACHE_LINE, 1);
    return bytes + -(uintptr_t)bytes % CACHE_LINE;
}
