#include "base/stable_array.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

uint32_t stable_append(struct stable_array *array, const void *item, size_t size)
{
    uint32_t index = atomic_load_explicit(&array->count, memory_order_relaxed);
    if (index == INT32_MAX)
        out_of_memory();
    uint32_t shifted = index + (1U << STABLE_FIRST_BITS);
    if (!(shifted & (shifted - 1)))
        array->segments[__builtin_ctz(shifted) - STABLE_FIRST_BITS] =
            xreallocarray(NULL, shifted, size);
    memcpy(stable_at(array, index, size), item, size);
    atomic_store_explicit(&array->count, index + 1, memory_order_release);
    return index;
}

void stable_deinit(struct stable_array *array)
{
    for (size_t i = 0; i < ARRAY_SIZE(array->segments); i++)
        free(array->segments[i]);
    *array = (struct stable_array){0};
}
