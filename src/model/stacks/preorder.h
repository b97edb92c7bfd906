/* Lays a tree of stacks out in pre-order: a node's first child is the next node, and its next
 * sibling is at its `end`. What lies below a node is then one range, and a walk is a plain loop. */
#pragma once

#include "model/profile/profile.h"

struct preorder_node {
    uint32_t parent, end;
    frame_id frame;
};

/* Parents must come before their children. Sets PLACES to where each node went. The caller frees
 * the result. */
struct preorder_node *preorder_of(const struct stack *nodes, uint32_t count, uint32_t *places);
