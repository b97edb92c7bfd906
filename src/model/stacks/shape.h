/* The profile's stacks as a selection sees them: with inlines, without hidden frames, and normally
 * by function rather than by address, which makes the tree several times smaller. A shape does not
 * depend on which samples are selected, so the profile keeps the last few. Private to the model. */
#pragma once

#include "model/filter/selection.h"
#include "model/stacks/preorder.h"

enum shape_detail {
    SHAPE_STACKS = 1 << 0, /* without it, a stack may be just its innermost frame */
    SHAPE_ADDRESSES = 1 << 1,
    SHAPE_WHOLE_WAITS = 1 << 2, /* a wait's stack goes on below the code that waited */
};

/* The buckets with one context and one node. Cells are by event, and then in node order. */
struct cell {
    uint32_t node;
    context_id context;
};

struct shape {
    char *signature;
    struct preorder_node *nodes; /* here the sampled frame is a node too */
    struct cell *cells;
    struct cost *cell_costs; /* of all samples */
    uint32_t *cell_of_bucket;
    uint32_t *event_starts; /* read it through shape_event_cells */
    uint32_t node_count, cell_count;
    struct cost *selected_costs; /* as shape_selected_costs last gave them */
    uint64_t selection_serial;
};

/* Valid while the caller holds the profile's lock. NULL if cancelled. */
struct shape *shape_of(const struct selection *selection, unsigned detail, struct job *job);
/* A text that is equal where shapes are, for the caller to free. */
char *shape_signature(const struct selection *selection, unsigned detail);

/* Where the event's cells start, and next to that where they end. The forms of an event for each
 * kind of core share theirs. */
static inline const uint32_t *shape_event_cells(const struct profile *profile,
                                                const struct shape *shape, uint32_t event)
{
    return &shape->event_starts[profile->events[event].whole];
}

/* The selected cost of each cell. Valid while the caller holds the lock. */
const struct cost *shape_selected_costs(struct shape *shape, const struct selection *selection);

/* The frame that takes the Self cost of samples that end at NODE. */
frame_id shape_self_frame(const struct profile *profile, const struct shape *shape, uint32_t node);
