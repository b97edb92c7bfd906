#include "model/stacks/call_forest.h"

#include "model/profile/cache.h"
#include "model/profile/functions.h"
#include "model/stacks/forest_builder.h"

/* Adds the stacks that are CUT, or the others. Under --max-stack none is meant to be whole. */
static void add_cells(struct forest_builder *builder, struct shape *shape,
                      const struct selection *selection, struct series series, bool cut)
{
    const struct cost *costs = shape_selected_costs(shape, selection);
    bool needs_root = cut;
    const uint32_t *starts = shape_event_cells(selection->profile, shape, series.event);
    for (uint32_t i = starts[0]; i < starts[1]; i++) {
        const struct context *context = &selection->profile->contexts[shape->cells[i].context];
        if (!costs[i].samples || !series_has(series, context) ||
            (stack_is_cut(context->stack_end) && !selection->max_stack) != cut)
            continue;
        if (needs_root)
            forest_begin_root(builder, profile_cut_frame(selection->profile));
        needs_root = false;
        forest_add(builder, shape->cells[i].node, costs[i]);
    }
}

struct call_forest *call_forest_create(const struct selection *selection, struct series series,
                                       struct job *job)
{
    struct profile *profile = selection->profile;
    struct call_forest *forest = NULL;
    profile_lock(profile);
    struct shape *shape = shape_of(selection, SHAPE_STACKS | SHAPE_WHOLE_WAITS, job);
    if (shape) {
        struct forest_builder builder = {.shape = shape};
        forest_reserve(&builder, profile->events[series.event].whole);
        add_cells(&builder, shape, selection, series, false);
        add_cells(&builder, shape, selection, series, true);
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
