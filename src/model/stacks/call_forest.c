#include "model/stacks/call_forest.h"

#include "base/grouping.h"
#include "model/functions/functions.h"
#include "model/profile/cache.h"
#include "model/stacks/forest_builder.h"
#include "model/stacks/stack_roots.h"

/* The selected cells by root, each root's whole stacks before its cut ones. Under --max-stack none
 * is meant to be whole. ROOTS gets the roots' frames. */
static struct grouping group_cells(const struct selection *selection, struct shape *shape,
                                   struct series series, struct intern_table *roots)
{
    const struct cost *costs = shape_selected_costs(shape, selection);
    const uint32_t *starts = shape_event_cells(selection->profile, shape, series.event);
    frame_id *root_frames = stack_root_frames(selection);
    uint32_t *groups = NEW(uint32_t, starts[1] - starts[0]);
    for (uint32_t i = starts[0]; i < starts[1]; i++) {
        context_id id = shape->cells[i].context;
        const struct context *context = &selection->profile->contexts[id];
        bool is_cut = stack_is_cut(context->stack_end) && !selection->max_stack;
        groups[i - starts[0]] =
            costs[i].samples && series_has(series, context)
                ? (root_frames ? 2 * intern_u64(roots, root_frames[id]) : 0) + is_cut
                : NO_ID;
    }
    struct grouping grouping = grouping_of(groups, starts[1] - starts[0], 2 * MAX(roots->count, 1));
    free(groups);
    free(root_frames);
    return grouping;
}

static void add_cells(struct forest_builder *builder, struct shape *shape,
                      const struct selection *selection, struct series series)
{
    struct intern_table roots = {0};
    struct grouping cells = group_cells(selection, shape, series, &roots);
    const struct cost *costs = shape_selected_costs(shape, selection);
    uint32_t first = *shape_event_cells(selection->profile, shape, series.event);
    for (uint32_t group = 0; group < 2 * MAX(roots.count, 1); group++) {
        if (roots.count && group % 2 == 0)
            forest_begin_root(builder, (frame_id)((const uint64_t *)roots.keys)[group / 2], 0);
        if (group % 2 && cells.starts[group] < cells.starts[group + 1])
            forest_begin_root(builder, profile_cut_frame(selection->profile), roots.count > 0);
        for (uint32_t i = cells.starts[group]; i < cells.starts[group + 1]; i++)
            forest_add(builder, shape->cells[first + cells.members[i]].node,
                       costs[first + cells.members[i]]);
    }
    grouping_deinit(&cells);
    intern_deinit(&roots);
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
        add_cells(&builder, shape, selection, series);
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
