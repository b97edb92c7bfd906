#include "model/stacks/call_forest.h"

#include "model/profile/cache.h"
#include "model/stacks/forest_builder.h"

struct call_forest *call_forest_create(const struct selection *selection, struct series series,
                                       struct job *job)
{
    struct profile *profile = selection->profile;
    struct call_forest *forest = NULL;
    profile_lock(profile);
    struct shape *shape = shape_of(selection, SHAPE_STACKS, job);
    if (shape) {
        struct forest_builder builder = {.shape = shape};
        const struct cost *costs = shape_selected_costs(shape, selection);
        forest_reserve(&builder, series.event);
        for (uint32_t i = shape->event_starts[series.event];
             i < shape->event_starts[series.event + 1]; i++)
            if (costs[i].samples && series_has(series, &profile->contexts[shape->cells[i].context]))
                forest_add(&builder, shape->cells[i].node, costs[i]);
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
