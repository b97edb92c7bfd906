/* Merges stacks into a tree, a frame at a time. Nodes are numbered as they come, so parents lie
 * before their children. Most nodes have one child, which is found without hashing. Zeroed is
 * empty. Private to the model. */
#pragma once

#include "base/cache_lines.h"
#include "model/profile/profile.h"

/* How many items ahead a loop should prefetch. */
enum { MERGER_LOOK_AHEAD = 16 };

struct first_child {
    frame_id frame;
    uint32_t node; /* 0 if there is none: node 0 is a root */
};

struct later_child {
    struct stack key;
    uint32_t node_plus_one;
};

struct stack_merger {
    struct stack *nodes;
    struct first_child *first; /* by node */
    uint32_t count, capacity;
    struct later_child *later; /* a hash table, which also has the roots: one for each leaf */
    uint32_t later_count, later_capacity, later_mask;
};

/* Makes room for COUNT nodes in all. */
void stack_merger_reserve(struct stack_merger *merger, size_t count);
/* Makes room for COUNT leaves in all. */
void stack_merger_reserve_leaves(struct stack_merger *merger, size_t count);
uint32_t stack_merger_push_later(struct stack_merger *merger, struct stack key);
/* Empties the merger, handing its nodes to the caller to free. */
struct stack *stack_merger_take_nodes(struct stack_merger *merger);

static inline uint32_t stack_merger_append(struct stack_merger *merger, struct stack node)
{
    if (__builtin_expect(merger->count == merger->capacity, 0))
        stack_merger_reserve(merger, merger->count + merger->count / 2 + (size_t)16);
    merger->nodes[merger->count] = node;
    merger->first[merger->count].node = 0;
    return merger->count++;
}

/* The child of PARENT, or the root, with this frame. A new one gets the previous count. */
static inline uint32_t stack_merger_push(struct stack_merger *merger, uint32_t parent,
                                         frame_id frame)
{
    if (parent != NO_ID) {
        struct first_child first = merger->first[parent];
        if (!first.node) {
            uint32_t node = stack_merger_append(merger, (struct stack){parent, frame});
            merger->first[parent] = (struct first_child){frame, node};
            return node;
        }
        if (first.frame == frame)
            return first.node;
    }
    return stack_merger_push_later(merger, (struct stack){parent, frame});
}

static inline uint32_t stack_merger_hash(struct stack key)
{
    return (uint32_t)hash_u64((uint64_t)key.parent << 32 | key.frame);
}

static inline void stack_merger_prefetch(const struct stack_merger *merger, uint32_t parent,
                                         frame_id frame)
{
    if (parent == NO_ID)
        return;
    prefetch(&merger->first[parent]);
    prefetch(&merger->later[stack_merger_hash((struct stack){parent, frame}) & merger->later_mask]);
}
