#include "model/stacks/preorder.h"

struct preorder_node *preorder_of(const struct stack *nodes, uint32_t count, uint32_t *places)
{
    uint32_t *descendants = NEW(uint32_t, count);
    for (uint32_t i = count; i-- > 0;)
        if (nodes[i].parent != NO_ID)
            descendants[nodes[i].parent] += descendants[i] + 1;

    /* Each node takes the next free place below its parent; `descendants` turns into those. */
    struct preorder_node *ordered = NEW(struct preorder_node, count);
    uint32_t next_root = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = nodes[i].parent;
        uint32_t *next = parent == NO_ID ? &next_root : &descendants[parent];
        places[i] = *next;
        *next += descendants[i] + 1;
        ordered[places[i]] =
            (struct preorder_node){parent == NO_ID ? NO_ID : places[parent], *next, nodes[i].frame};
        descendants[i] = places[i] + 1;
    }
    free(descendants);
    return ordered;
}
