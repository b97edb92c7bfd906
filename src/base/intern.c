#include "base/intern.h"

#include "base/memory.h"

#include <stdlib.h>

void intern_reserve(struct intern_table *table, size_t key_size, size_t count)
{
    if (count <= table->capacity)
        return;
    size_t slot_count = 16;
    while (slot_count / 8 * 5 < count) {
        if (slot_count > INT32_MAX)
            out_of_memory();
        slot_count *= 2;
    }
    /* Written rather than zeroed by calloc: a page that is read first faults twice. */
    struct intern_slot *slots = xreallocarray(NULL, slot_count, sizeof *slots);
    memset(slots, 0, slot_count * sizeof *slots);
    uint32_t mask = (uint32_t)(slot_count - 1);
    for (size_t i = 0; table->slots && i <= table->mask; i++) {
        if (!table->slots[i].id_plus_one)
            continue;
        uint32_t at = table->slots[i].hash;
        while (slots[at & mask].id_plus_one)
            at++;
        slots[at & mask] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->mask = mask;
    table->capacity = (uint32_t)(slot_count / 8 * 5);
    table->keys = xreallocarray(table->keys, table->capacity, key_size);
}

void intern_grow(struct intern_table *table, size_t key_size)
{
    intern_reserve(table, key_size, (size_t)table->capacity + 1);
}

void *intern_take_keys(struct intern_table *table)
{
    void *keys = table->keys;
    free(table->slots);
    *table = (struct intern_table){0};
    return keys;
}

void intern_deinit(struct intern_table *table)
{
    free(intern_take_keys(table));
}
