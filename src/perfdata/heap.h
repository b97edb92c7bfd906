/* A priority queue of things by moment, the earliest first. Zeroed is empty. */
#pragma once

#include "base/vec.h"
#include "perfdata/moment.h"

struct heap_entry {
    struct moment moment;
    void *thing;
};

struct heap {
    struct heap_entry *items;
    size_t count, capacity;
};

static inline void heap_push(struct heap *heap, struct moment moment, void *thing)
{
    vec_reserve(heap, 1);
    size_t at = heap->count++;
    for (; at && moment_before(moment, heap->items[(at - 1) / 2].moment); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = (struct heap_entry){moment, thing};
}

static inline void heap_replace_first(struct heap *heap, struct heap_entry entry)
{
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count &&
                 moment_before(heap->items[child + 1].moment, heap->items[child].moment);
        if (!moment_before(heap->items[child].moment, entry.moment))
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = entry;
}

static inline void heap_drop_first(struct heap *heap)
{
    heap_replace_first(heap, heap->items[--heap->count]);
}
