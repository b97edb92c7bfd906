#include "model/call_forest.h"

#include "model/forest_builder.h"
#include "model/profile_cache.h"

struct call_forest *call_forest_create(const struct selection *selection, struct series series,
                                       struct job *job)
{
    struct profile *profile = selection->profile;
    struct call_forest *forest = NULL;
    profile_lock(profile);
    const struct shape *shape = shape_of(selection, SHAPE_STACKS, job);
    if (shape) {
        struct forest_builder builder = {.shape = shape};
        struct cost *owned;
        const struct cost *costs = selected_cell_costs(selection, shape, &owned);
        vec_reserve(&builder.nodes, shape->node_count);
        for (uint32_t i = 0; i < shape->cell_count; i++)
            if (costs[i].samples && series_has(series, &profile->contexts[shape->cells[i].context]))
                forest_add(&builder, shape->cells[i].node, costs[i]);
        free(owned);
        forest = NEW(struct call_forest, 1);
        *forest = forest_finish(&builder, profile);
    }
    profile_unlock(profile);
    return forest;
}

void call_forest_destroy(struct call_forest *forest)
{
    if (forest)
        free(forest->nodes);
    free(forest);
}
