#include "print/export/export_stacks.h"

#include "base/escape.h"
#include "base/grouping.h"
#include "model/stacks/stack_cells.h"
#include "model/stacks/stack_roots.h"
#include "print/export/frame_source.h"

/* Strings are ids. */
struct name_key {
    uint32_t label, object, file;
    uint32_t kind; /* NO_ID for a root; otherwise 0, or under NAME_ADDRESSES the frame */
};

/* Frames that read alike are one here, so the stacks are merged again, by name. */
struct merged_key {
    uint32_t parent, name;
};

/* What a node of the cells became below the root that last passed through it. */
struct visit {
    uint32_t root_plus_one, merged;
};

struct builder {
    struct stack_export *stacks;
    struct stack_cells cells;
    struct intern_table name_keys; /* parallel to stacks->names */
    uint32_t *frame_names;         /* by frame, plus one */
    struct intern_table keys;      /* of the merged nodes, parents first */
    struct visit *visits;
    uint32_t *merged_of_cell; /* NO_ID unless it is exported */
    VEC(uint32_t) unvisited;
    struct text raw, escaped;
};

struct stack_request stack_request_of(const struct export_request *request)
{
    return (struct stack_request){
        .selection = request->selection,
        .series = request->series,
        .series_count = 1,
        .detail = request->lines ? NAME_LINES : NAME_FUNCTIONS,
        .roots = request->selection->roots ?: ROOTS_COMMAND,
        .job = request->job,
    };
}

static uint32_t add_string(struct builder *builder, const char *raw)
{
    text_clear(&builder->escaped);
    text_append_escaped(&builder->escaped, raw);
    return string_pool_add(&builder->stacks->strings, text_string(&builder->escaped));
}

/* The label is taken from builder->raw. */
static uint32_t add_name(struct builder *builder, struct export_name name, uint32_t kind)
{
    struct stack_export *stacks = builder->stacks;
    struct name_key key = {add_string(builder, text_string(&builder->raw)),
                           add_string(builder, name.object),
                           add_string(builder, name.line.file ?: ""), kind};
    text_clear(&builder->raw);
    name.label = string_pool_get(&stacks->strings, key.label);
    name.object = string_pool_get(&stacks->strings, key.object);
    name.line.file = string_pool_get(&stacks->strings, key.file);
    uint32_t id = intern(&builder->name_keys, &key, sizeof key);
    if (id == stacks->names.count)
        vec_push(&stacks->names, name);
    return id;
}

static uint32_t name_of_frame(struct builder *builder, frame_id id)
{
    if (!builder->frame_names[id]) {
        const struct profile *profile = builder->stacks->profile;
        enum name_detail detail = builder->stacks->request.detail;
        struct export_name name = {.frame = profile_frame(profile, id)};
        name.object =
            profile_string(profile, profile_function(profile, name.frame->function)->object_name);
        if (detail == NAME_LINES)
            name.line = frame_own_line(name.frame);
        frame_label(profile, name.frame, name.line, &builder->raw);
        builder->frame_names[id] = 1 + add_name(builder, name, detail == NAME_ADDRESSES ? id : 0);
    }
    return builder->frame_names[id] - 1;
}

static bool has_roots(const struct stack_request *request)
{
    return request->name_root || request->roots != ROOTS_NONE;
}

static uint32_t name_of_root(struct builder *builder, context_id id)
{
    const struct profile *profile = builder->stacks->profile;
    const struct stack_request *request = &builder->stacks->request;
    if (request->name_root)
        request->name_root(profile, &profile->contexts[id], &builder->raw);
    else
        stack_root_label(profile, request->roots, &profile->contexts[id], &builder->raw);
    return add_name(builder, (struct export_name){.object = "", .context = id}, NO_ID);
}

static uint32_t merge(struct builder *builder, uint32_t parent, uint32_t name)
{
    return intern(&builder->keys, &(struct merged_key){parent, name}, sizeof(struct merged_key));
}

static uint32_t merge_stack(struct builder *builder, uint32_t root, uint32_t node)
{
    const struct preorder_node *nodes = builder->cells.nodes;
    for (; node != NO_ID && builder->visits[node].root_plus_one != root + 1;
         node = nodes[node].parent)
        vec_push(&builder->unvisited, node);
    uint32_t merged = node != NO_ID                          ? builder->visits[node].merged
                      : has_roots(&builder->stacks->request) ? merge(builder, NO_ID, root)
                                                             : NO_ID;
    while (builder->unvisited.count) {
        node = builder->unvisited.items[--builder->unvisited.count];
        merged = merge(builder, merged, name_of_frame(builder, nodes[node].frame));
        builder->visits[node] = (struct visit){root + 1, merged};
    }
    return merged;
}

static uint32_t series_of(const struct stack_request *request, const struct context *context)
{
    for (uint32_t i = 0; i < request->series_count; i++)
        if (series_has(request->series[i], context))
            return i;
    return NO_ID;
}

/* The cells to export, by the name of their root. Sets SERIES for their contexts, plus one. */
static struct grouping group_by_root(struct builder *builder, uint32_t *series)
{
    const struct stack_export *stacks = builder->stacks;
    const struct stack_cells *cells = &builder->cells;
    uint32_t *roots = NEW(uint32_t, stacks->profile->context_count);
    uint32_t *groups = NEW(uint32_t, cells->cell_count);
    for (uint32_t i = 0; i < cells->cell_count; i++) {
        context_id context = cells->cells[i].context;
        if (cells->costs[i].samples && !series[context] && roots[context] != NO_ID) {
            series[context] = 1 + series_of(&stacks->request, &stacks->profile->contexts[context]);
            roots[context] = !series[context]              ? NO_ID
                             : has_roots(&stacks->request) ? name_of_root(builder, context)
                                                           : 0;
        }
        groups[i] = cells->costs[i].samples ? roots[context] : NO_ID;
    }
    struct grouping grouping =
        grouping_of(groups, cells->cell_count, MAX((uint32_t)stacks->names.count, 1));
    free(groups);
    free(roots);
    return grouping;
}

static void merge_cells(struct builder *builder)
{
    struct stack_export *stacks = builder->stacks;
    const struct stack_cells *cells = &builder->cells;
    uint32_t *series = NEW(uint32_t, stacks->profile->context_count);
    struct grouping by_root = group_by_root(builder, series);
    uint32_t root_count = MAX((uint32_t)stacks->names.count, 1);
    memset(builder->merged_of_cell, 0xff, cells->cell_count * sizeof(uint32_t));
    for (uint32_t root = 0; root < root_count; root++) {
        for (uint32_t i = by_root.starts[root]; i < by_root.starts[root + 1]; i++) {
            uint32_t cell = by_root.members[i];
            builder->merged_of_cell[cell] = merge_stack(builder, root, cells->cells[cell].node);
            vec_push(&stacks->parts, {builder->merged_of_cell[cell],
                                      series[cells->cells[cell].context] - 1, cells->costs[cell]});
        }
    }
    grouping_deinit(&by_root);
    free(series);
}

static int compare_objects(const struct object *a, const struct object *b)
{
    if (a == b || !a || !b)
        return COMPARE(!a, !b);
    return strcmp(object_long_name(a), object_long_name(b)) ?: COMPARE(object_id(a), object_id(b));
}

static uint64_t role_of(const struct frame *frame)
{
    return (uint64_t)frame->inline_depth << 32 | (uint64_t)frame->cpumode << 24 |
           (uint64_t)frame->inferred << 16 | (uint64_t)frame->calls_inlined << 8 | frame->is_return;
}

static int compare_names(const void *left, const void *right, void *names)
{
    const struct export_name *a = (struct export_name *)names + *(const uint32_t *)left;
    const struct export_name *b = (struct export_name *)names + *(const uint32_t *)right;
    int order = strcmp(a->label, b->label) ?: strcmp(a->object, b->object) ?: strcmp(a->line.file, b->line.file);
    if (order || !a->frame || !b->frame)
        return order ?: COMPARE(!a->frame, !b->frame);
    return compare_objects(a->frame->object, b->frame->object)
               ?: COMPARE(a->frame->offset, b->frame->offset)
               ?: COMPARE(role_of(a->frame), role_of(b->frame));
}

/* Sorts the names, and returns each node's name by its new number. */
static uint32_t *sort_names(struct stack_export *stacks, const struct merged_key *keys)
{
    size_t count = stacks->names.count;
    uint32_t *order = NEW(uint32_t, count);
    uint32_t *ranks = NEW(uint32_t, count);
    struct export_name *sorted = NEW(struct export_name, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare_names, stacks->names.items);
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = stacks->names.items[order[i]];
        ranks[order[i]] = i;
    }
    for (uint32_t i = 0; i < count; i++)
        stacks->names.items[i] = sorted[i];
    uint32_t *names = NEW(uint32_t, stacks->node_count);
    for (size_t i = 0; i < stacks->node_count; i++)
        names[i] = ranks[keys[i].name];
    free(sorted);
    free(ranks);
    free(order);
    return names;
}

/* Gives each node its offset among its parent's descendants, visiting all in the order of names. */
static uint32_t *offsets_among_siblings(const struct stack_export *stacks,
                                        const struct merged_key *keys, const uint32_t *names)
{
    size_t count = stacks->node_count;
    uint32_t *descendants = NEW(uint32_t, count);
    for (size_t i = count; i--;)
        if (keys[i].parent != NO_ID)
            descendants[keys[i].parent] += 1 + descendants[i];
    struct grouping by_name = grouping_of(names, count, (uint32_t)stacks->names.count);
    uint32_t *offsets = NEW(uint32_t, count);
    uint32_t *filled = NEW(uint32_t, count + 1); /* the last is for the roots */
    for (size_t i = 0; i < count; i++) {
        uint32_t node = by_name.members[i];
        uint32_t *room = &filled[MIN(keys[node].parent, count)];
        offsets[node] = *room;
        *room += 1 + descendants[node];
    }
    grouping_deinit(&by_name);
    free(filled);
    free(descendants);
    return offsets;
}

/* Returns where each merged node went. */
static uint32_t *lay_out(struct stack_export *stacks, const struct merged_key *keys)
{
    uint32_t *names = sort_names(stacks, keys);
    uint32_t *places = offsets_among_siblings(stacks, keys, names);
    stacks->nodes = NEW(struct export_node, stacks->node_count);
    for (uint32_t i = 0; i < stacks->node_count; i++) {
        struct export_node node = {names[i], .parent = NO_ID};
        if (keys[i].parent != NO_ID) {
            node.parent = places[keys[i].parent];
            node.depth = stacks->nodes[node.parent].depth + 1;
            places[i] += node.parent + 1;
        }
        stacks->nodes[places[i]] = node;
        stacks->depth_count = MAX(stacks->depth_count, node.depth + 1);
    }
    free(names);
    return places;
}

static void add_up(struct builder *builder, const uint32_t *places)
{
    struct stack_export *stacks = builder->stacks;
    vec_each (part, &stacks->parts) {
        part->node = places[part->node];
        cost_add(&stacks->nodes[part->node].self, part->cost);
    }
    for (uint32_t i = stacks->node_count; i--;) {
        struct export_node *node = &stacks->nodes[i];
        cost_add(&node->total, node->self);
        cost_add(node->parent == NO_ID ? &stacks->total : &stacks->nodes[node->parent].total,
                 node->total);
    }
    stacks->node_of_bucket = NEW(uint32_t, stacks->profile->bucket_count);
    for (bucket_id i = 0; i < stacks->profile->bucket_count; i++) {
        uint32_t cell = builder->cells.cell_of_bucket[i];
        uint32_t merged = cell == NO_ID ? NO_ID : builder->merged_of_cell[cell];
        stacks->node_of_bucket[i] = merged == NO_ID ? NO_ID : places[merged];
    }
}

bool stack_export_init(struct stack_export *stacks, const struct stack_request *request)
{
    const struct profile *profile = request->selection->profile;
    struct builder builder = {.stacks = stacks};
    if (!stack_cells_init(&builder.cells, request->selection, request->detail != NAME_FUNCTIONS,
                          request->job))
        return false;
    *stacks = (struct stack_export){*request, profile, &profile->events[request->series->event]};
    builder.frame_names = NEW(uint32_t, profile->frames.count);
    builder.visits = NEW(struct visit, builder.cells.node_count);
    builder.merged_of_cell = NEW(uint32_t, builder.cells.cell_count);
    merge_cells(&builder);
    free(builder.visits);
    stacks->node_count = builder.keys.count;
    struct merged_key *keys = intern_take_keys(&builder.keys);
    uint32_t *places = lay_out(stacks, keys);
    add_up(&builder, places);

    free(places);
    free(keys);
    stack_cells_deinit(&builder.cells);
    intern_deinit(&builder.name_keys);
    free(builder.frame_names);
    free(builder.merged_of_cell);
    vec_deinit(&builder.unvisited);
    text_deinit(&builder.raw);
    text_deinit(&builder.escaped);
    return true;
}

void stack_export_deinit(struct stack_export *stacks)
{
    vec_deinit(&stacks->names);
    free(stacks->nodes);
    vec_deinit(&stacks->parts);
    free(stacks->node_of_bucket);
    string_pool_deinit(&stacks->strings);
}
