/* Grows a call forest from costs at a shape's nodes. Private to the model. */
#pragma once

#include "model/stacks/call_forest.h"
#include "model/stacks/shape.h"

struct open_node {
    uint32_t in_shape, in_forest; /* the first is NO_ID for a root that was added */
};

struct forest_builder {
    const struct shape *shape;
    VEC(struct call_node) nodes;
    VEC(struct open_node) path; /* from a root to the latest node */
    VEC(uint32_t) missing;
    struct cost total;
};

/* Makes room for the cells of EVENT, where that spares much growing. */
void forest_reserve(struct forest_builder *builder, uint32_t event);
/* Within one tree, NODE must not fall from call to call. */
void forest_add(struct forest_builder *builder, uint32_t node, struct cost cost);
/* Completes the trees so far, and puts those that follow under one root with this frame. That
 * lies under the first DEPTH roots that are open. */
void forest_begin_root(struct forest_builder *builder, frame_id frame, size_t depth);
/* Completes the trees so far; what follows is not merged with them. */
void forest_end_trees(struct forest_builder *builder);
struct call_forest forest_finish(struct forest_builder *builder, struct profile *profile);
