#include "model/stacks/forest_builder.h"

static inline void close_node(struct forest_builder *builder)
{
    struct call_node *node =
        &builder->nodes.items[builder->path.items[--builder->path.count].in_forest];
    node->end = (uint32_t)builder->nodes.count;
    cost_add(node->parent == NO_ID ? &builder->total : &builder->nodes.items[node->parent].total,
             node->total);
}

void forest_reserve(struct forest_builder *builder, uint32_t event)
{
    const struct shape *shape = builder->shape;
    if (shape->event_starts[event + 1] - shape->event_starts[event] > shape->cell_count / 4)
        vec_reserve(&builder->nodes, shape->node_count);
}

void forest_add(struct forest_builder *builder, uint32_t node, struct cost cost)
{
    const struct preorder_node *shape = builder->shape->nodes;
    while (builder->path.count && vec_last(&builder->path)->in_shape != NO_ID &&
           node >= shape[vec_last(&builder->path)->in_shape].end)
        close_node(builder);
    struct open_node top =
        builder->path.count ? *vec_last(&builder->path) : (struct open_node){NO_ID, NO_ID};
    for (uint32_t at = node; at != top.in_shape; at = shape[at].parent)
        vec_push(&builder->missing, at);
    while (builder->missing.count) {
        uint32_t at = builder->missing.items[--builder->missing.count];
        vec_push(&builder->nodes,
                 {.frame = shape[at].frame, .parent = top.in_forest, .row = NO_ID});
        top = *vec_push(&builder->path, {at, (uint32_t)builder->nodes.count - 1});
    }
    cost_add(&builder->nodes.items[top.in_forest].self, cost);
    cost_add(&builder->nodes.items[top.in_forest].total, cost);
}

void forest_end_trees(struct forest_builder *builder)
{
    while (builder->path.count)
        close_node(builder);
}

void forest_begin_root(struct forest_builder *builder, frame_id frame, size_t depth)
{
    while (builder->path.count > depth)
        close_node(builder);
    uint32_t parent = depth ? vec_last(&builder->path)->in_forest : NO_ID;
    vec_push(&builder->path, {NO_ID, (uint32_t)builder->nodes.count});
    vec_push(&builder->nodes, {.frame = frame, .parent = parent, .row = NO_ID});
}

struct call_forest forest_finish(struct forest_builder *builder, struct profile *profile)
{
    forest_end_trees(builder);
    vec_deinit(&builder->path);
    vec_deinit(&builder->missing);
    return (struct call_forest){profile, builder->nodes.items, (uint32_t)builder->nodes.count,
                                builder->total};
}
