/* The selected cost of every stack in every context, for whoever groups them in a way of their own.
 * A wait has its whole stack. The profile stays locked until they are deinitialised. */
#pragma once

#include "model/stacks/shape.h"

struct stack_cells {
    const struct profile *profile;
    const struct preorder_node *nodes;
    const struct cell *cells;
    const struct cost *costs;       /* by cell */
    const uint32_t *cell_of_bucket; /* of any bucket that has a selected sample */
    uint32_t node_count, cell_count;
};

/* Unless BY_ADDRESS, a node has any frame of its function. False if cancelled. */
bool stack_cells_init(struct stack_cells *cells, const struct selection *selection, bool by_address,
                      struct job *job);
void stack_cells_deinit(struct stack_cells *cells);
