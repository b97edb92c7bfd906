#include "model/stacks/stack_cells.h"

#include "model/profile/cache.h"

bool stack_cells_init(struct stack_cells *cells, const struct selection *selection, bool by_address,
                      struct job *job)
{
    profile_lock(selection->profile);
    struct shape *shape = shape_of(
        selection, SHAPE_STACKS | SHAPE_WHOLE_WAITS | (by_address ? SHAPE_ADDRESSES : 0), job);
    if (!shape) {
        profile_unlock(selection->profile);
        return false;
    }
    *cells = (struct stack_cells){
        .profile = selection->profile,
        .nodes = shape->nodes,
        .cells = shape->cells,
        .costs = shape_selected_costs(shape, selection),
        .cell_of_bucket = shape->cell_of_bucket,
        .node_count = shape->node_count,
        .cell_count = shape->cell_count,
    };
    return true;
}

void stack_cells_deinit(struct stack_cells *cells)
{
    profile_unlock(cells->profile);
}
