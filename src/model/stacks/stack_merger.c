#include "model/stacks/stack_merger.h"

void stack_merger_reserve(struct stack_merger *merger, size_t count)
{
    if (count <= merger->capacity)
        return;
    if (count >= NO_ID)
        out_of_memory();
    merger->capacity = (uint32_t)count;
    merger->nodes = xreallocarray(merger->nodes, count, sizeof *merger->nodes);
    merger->first = xreallocarray(merger->first, count, sizeof *merger->first);
}

static inline struct later_child *slot_for(const struct stack_merger *merger, struct stack key)
{
    for (uint32_t at = stack_merger_hash(key);; at++) {
        struct later_child *slot = &merger->later[at & merger->later_mask];
        if (!slot->node_plus_one || !memcmp(&slot->key, &key, sizeof key))
            return slot;
    }
}

void stack_merger_reserve_leaves(struct stack_merger *merger, size_t count)
{
    if (count <= merger->later_capacity)
        return;
    struct later_child *old = merger->later;
    size_t old_size = old ? merger->later_mask + (size_t)1 : 0;
    size_t size = 64;
    while (size / 8 * 5 < count)
        size *= 2;
    if (size > NO_ID)
        out_of_memory();
    merger->later = memset(xreallocarray(NULL, size, sizeof *old), 0, size * sizeof *old);
    merger->later_mask = (uint32_t)(size - 1);
    merger->later_capacity = (uint32_t)(size / 8 * 5);
    for (size_t i = 0; i < old_size; i++)
        if (old[i].node_plus_one)
            *slot_for(merger, old[i].key) = old[i];
    free(old);
}

uint32_t stack_merger_push_later(struct stack_merger *merger, struct stack key)
{
    if (merger->later_count == merger->later_capacity)
        stack_merger_reserve_leaves(merger, merger->later_count + (size_t)1);
    struct later_child *slot = slot_for(merger, key);
    if (!slot->node_plus_one) {
        *slot = (struct later_child){key, stack_merger_append(merger, key) + 1};
        merger->later_count++;
    }
    return slot->node_plus_one - 1;
}

struct stack *stack_merger_take_nodes(struct stack_merger *merger)
{
    struct stack *nodes = merger->nodes;
    free(merger->first);
    free(merger->later);
    *merger = (struct stack_merger){0};
    return nodes;
}
