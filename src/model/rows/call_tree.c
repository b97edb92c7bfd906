/* A branch holds cursors: the forest's nodes that it merges, each with the cost that it brings.
 * Unfolding moves every cursor one step and groups the results by function. */
#include "model/rows/call_tree.h"

#include "base/cache_lines.h"
#include "model/profile/function_order.h"
#include "model/rows/hists_storage.h"

enum { LOOK_AHEAD = 12 };

/* Toward callees, which samples below its node a cursor stands for. */
enum share {
    ALL_SAMPLES,
    OWN_SAMPLES,
    OTHER_SAMPLES,
    NOT_REENTERING, /* those that do not pass through the tree's function again */
};

struct call_cursor {
    struct cost cost;
    uint32_t node;
    uint32_t share; /* enum share */
};

/* Where a row's own samples end, or where samples pass the tree's function for the last time. */
struct own_node {
    uint32_t node;
    struct cost so_far; /* of this one and those before */
};

struct call_tree {
    const struct call_forest *forest;
    enum call_direction direction;
    const struct sort_key *step; /* NULL: by function */
    struct call_branch root;
    struct arena arena;
    struct arena deeper_cursors; /* of all but the root's children */
    uint32_t sheddings;
    VEC(struct own_node) own;      /* rising */
    VEC(struct call_cursor) moved; /* the cursors of the children being made */
};

static void add_own(struct call_tree *tree, uint32_t node, struct cost cost)
{
    if (tree->own.count)
        cost_add(&cost, vec_last(&tree->own)->so_far);
    vec_push(&tree->own, {node, cost});
}

static struct cost own_cost_before(const struct call_tree *tree, uint32_t node)
{
    size_t low = 0;
    for (size_t high = tree->own.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (tree->own.items[middle].node < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? tree->own.items[low - 1].so_far : (struct cost){0, 0};
}

/* Of the own nodes from FIRST up to END. */
static struct cost own_cost(const struct call_tree *tree, uint32_t first, uint32_t end)
{
    return cost_minus(own_cost_before(tree, end), own_cost_before(tree, first));
}

static inline void add_cursor(struct call_tree *tree, uint32_t node, struct cost cost,
                              enum share share)
{
    if (!cost.samples)
        return;
    struct call_cursor *last = tree->moved.count ? vec_last(&tree->moved) : NULL;
    if (last && last->node == node && last->share == share)
        cost_add(&last->cost, cost);
    else
        vec_push(&tree->moved, {cost, node, share});
}

static void add_subtree(struct call_tree *tree, uint32_t index, enum share share)
{
    const struct call_node *node = &tree->forest->nodes[index];
    struct cost own = share == ALL_SAMPLES ? (struct cost){0, 0} : own_cost(tree, index, node->end);
    if (share == OWN_SAMPLES)
        add_cursor(tree, index, own, share);
    else
        add_cursor(tree, index, cost_minus(node->total, own), own.samples ? share : ALL_SAMPLES);
}

static void move_cursor(struct call_tree *tree, struct call_cursor cursor)
{
    const struct call_node *nodes = tree->forest->nodes;
    if (tree->direction == TOWARD_CALLERS) {
        if (nodes[cursor.node].parent != NO_ID)
            add_cursor(tree, nodes[cursor.node].parent, cursor.cost, ALL_SAMPLES);
        return;
    }
    for (uint32_t child = cursor.node + 1; child < nodes[cursor.node].end; child = nodes[child].end)
        add_subtree(tree, child, cursor.share);
}

/* The part of the cursor's cost whose chains go no further. */
static inline struct cost ending_cost(const struct call_tree *tree, struct call_cursor cursor)
{
    const struct call_node *node = &tree->forest->nodes[cursor.node];
    if (tree->direction == TOWARD_CALLERS)
        return node->parent == NO_ID ? cursor.cost : (struct cost){0, 0};
    if (cursor.share == ALL_SAMPLES || cursor.share == NOT_REENTERING || !node->self.samples)
        return node->self;
    struct cost own = own_cost(tree, cursor.node, cursor.node + 1);
    return cursor.share == OWN_SAMPLES ? own : cost_minus(node->self, own);
}

static uint64_t step_of(const struct call_tree *tree, frame_id frame)
{
    struct profile *profile = tree->forest->profile;
    function_id function = profile_frame(profile, frame)->function;
    if (!tree->step)
        return function;
    /* An inlined function and its host can share an address or a line, so both count. */
    uint64_t group = tree->step->group(tree->step, profile, &(struct key_input){.frame = frame});
    return (uint64_t)function << 32 | (uint32_t)group;
}

static int compare_branches(const void *left, const void *right, void *context)
{
    const struct call_branch *a = left;
    const struct call_branch *b = right;
    const struct call_tree *tree = context;
    const struct profile *profile = tree->forest->profile;
    int order = COMPARE(b->total.period, a->total.period)
                    ?: function_order(profile, a->function, b->function);
    if (!order && tree->step)
        order = sort_key_order(tree->step, profile, (uint32_t)a->group, (uint32_t)b->group);
    return order;
}

/* Makes the moved cursors BRANCH's children. */
static void group_cursors(struct call_tree *tree, struct call_branch *branch)
{
    size_t count = tree->moved.count;
    struct intern_table steps = {0};
    uint32_t *child_of = xreallocarray(NULL, count, sizeof *child_of);
    const struct call_node *nodes = tree->forest->nodes;
    frame_id last = NO_ID;
    for (size_t i = 0; i < count; i++) {
        prefetch(&nodes[tree->moved.items[MIN(i + LOOK_AHEAD, count - 1)].node]);
        frame_id frame = nodes[tree->moved.items[i].node].frame;
        child_of[i] = frame == last ? child_of[i - 1] : intern_u64(&steps, step_of(tree, frame));
        last = frame;
    }
    struct call_branch *children = arena_alloc(&tree->arena, steps.count * sizeof *children);
    for (size_t i = 0; i < count; i++)
        children[child_of[i]].cursor_count++;
    for (size_t i = 0; i < count; i++) {
        struct call_cursor cursor = tree->moved.items[i];
        struct call_branch *child = &children[child_of[i]];
        if (!child->cursors) {
            frame_id frame = nodes[cursor.node].frame;
            *child = (struct call_branch){
                .frame = frame,
                .function = profile_frame(tree->forest->profile, frame)->function,
                .depth = branch->depth + 1,
                .parent = branch,
                .cursors = arena_alloc(branch->depth ? &tree->deeper_cursors : &tree->arena,
                                       child->cursor_count * sizeof cursor),
                .sheddings = tree->sheddings,
                .group = ((const uint64_t *)steps.keys)[child_of[i]],
            };
        }
        child->cursors[child->cursor_count++] = cursor;
        cost_add(&child->total, cursor.cost);
        cost_add(&child->self, ending_cost(tree, cursor));
    }
    qsort_r(children, steps.count, sizeof *children, compare_branches, tree);
    branch->children = children;
    branch->child_count = steps.count;
    tree->moved.count = 0;
    free(child_of);
    intern_deinit(&steps);
}

static void move_cursors(struct call_tree *tree, const struct call_cursor *cursors, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        prefetch(&tree->forest->nodes[cursors[MIN(i + LOOK_AHEAD, count - 1)].node]);
        move_cursor(tree, cursors[i]);
    }
}

static void restore_children(struct call_tree *tree, const struct call_branch *branch)
{
    struct intern_table groups = {0};
    for (uint32_t i = 0; i < branch->child_count; i++) {
        struct call_branch *child = &branch->children[i];
        intern_u64(&groups, child->group);
        child->cursors =
            arena_alloc(&tree->deeper_cursors, child->cursor_count * sizeof *child->cursors);
        child->cursor_count = 0;
        child->sheddings = tree->sheddings;
    }
    move_cursors(tree, branch->cursors, branch->cursor_count);
    vec_each (cursor, &tree->moved) {
        uint64_t group = step_of(tree, tree->forest->nodes[cursor->node].frame);
        struct call_branch *child = &branch->children[intern_find_u64(&groups, group)];
        child->cursors[child->cursor_count++] = *cursor;
    }
    tree->moved.count = 0;
    intern_deinit(&groups);
}

/* Gives BRANCH its cursors again if they were shed, and so all on the way to it. */
static void restore_cursors(struct call_tree *tree, const struct call_branch *branch)
{
    VEC(const struct call_branch *) way = {0};
    for (; branch->depth > 1 && branch->sheddings != tree->sheddings; branch = branch->parent)
        vec_push(&way, branch->parent);
    while (way.count)
        restore_children(tree, way.items[--way.count]);
    vec_deinit(&way);
}

/* Moves CURSORS to the function that all their chains go on to, or returns NO_ID. */
static function_id run_on(struct call_tree *tree, const struct call_cursor *cursors, size_t count)
{
    function_id only = NO_ID;
    for (size_t i = 0; i < count; i++)
        if (ending_cost(tree, cursors[i]).samples)
            return NO_ID;
    move_cursors(tree, cursors, count);
    vec_each (cursor, &tree->moved) {
        function_id function =
            profile_frame(tree->forest->profile, tree->forest->nodes[cursor->node].frame)->function;
        if (only != NO_ID && function != only)
            return NO_ID;
        only = function;
    }
    return only;
}

size_t call_tree_run(struct call_tree *tree, const struct call_branch *branch,
                     function_id *functions, size_t most)
{
    restore_cursors(tree, branch);
    const struct call_cursor *cursors = branch->cursors;
    size_t count = branch->cursor_count, length = 0;
    VEC(struct call_cursor) reached = {0};
    while (length < most && (functions[length] = run_on(tree, cursors, count)) != NO_ID) {
        length++;
        count = tree->moved.count;
        vec_reserve(&reached, count);
        cursors = memcpy(reached.items, tree->moved.items, count * sizeof *cursors);
        tree->moved.count = 0;
    }
    tree->moved.count = 0;
    vec_deinit(&reached);
    return length;
}

void call_tree_shed(struct call_tree *tree)
{
    arena_deinit(&tree->deeper_cursors);
    vec_deinit(&tree->moved);
    tree->sheddings++;
}

struct call_branch *call_tree_children(struct call_tree *tree, struct call_branch *branch,
                                       size_t *count)
{
    if (!branch->children) {
        restore_cursors(tree, branch);
        move_cursors(tree, branch->cursors, branch->cursor_count);
        group_cursors(tree, branch);
    }
    *count = branch->child_count;
    return branch->children;
}

static struct call_tree *create_empty(const struct call_forest *forest,
                                      enum call_direction direction)
{
    struct call_tree *tree = NEW(struct call_tree, 1);
    *tree = (struct call_tree){forest, direction, .root = {.frame = NO_ID, .function = NO_ID}};
    return tree;
}

/* Makes the cursors added so far the chains' first frames. */
static struct call_tree *plant(struct call_tree *tree)
{
    vec_each (cursor, &tree->moved)
        cost_add(&tree->root.total, cursor->cost);
    group_cursors(tree, &tree->root);
    return tree;
}

struct call_tree *call_tree_of_forest(const struct call_forest *forest,
                                      enum call_direction direction)
{
    struct call_tree *tree = create_empty(forest, direction);
    if (direction == TOWARD_CALLEES)
        for (uint32_t root = 0; root < forest->count; root = forest->nodes[root].end)
            add_subtree(tree, root, ALL_SAMPLES);
    else
        for (uint32_t node = 0; node < forest->count; node++)
            add_cursor(tree, node, forest->nodes[node].self, ALL_SAMPLES);
    return plant(tree);
}

/* The next three take NODES that rise. Where those nest, a sample counts once. */
static void start_at_outermost(struct call_tree *tree, const uint32_t *nodes, size_t count)
{
    for (size_t i = 0, covered = 0; i < count; i++) {
        if (nodes[i] >= covered) {
            add_subtree(tree, nodes[i], OTHER_SAMPLES);
            covered = tree->forest->nodes[nodes[i]].end;
        }
    }
}

/* For each node, the cost of the samples that pass no later one, for the caller to free. A row's
 * own samples are left out. */
static struct cost *innermost_costs(const struct call_tree *tree, const uint32_t *nodes,
                                    size_t count)
{
    const struct call_node *forest = tree->forest->nodes;
    struct cost *costs = NEW(struct cost, count);
    VEC(size_t) enclosing = {0};
    for (size_t i = 0; i < count; i++) {
        prefetch(&forest[nodes[MIN(i + LOOK_AHEAD, count - 1)]].total);
        prefetch(&forest[nodes[MIN(i + LOOK_AHEAD, count - 1)]]);
        const struct call_node *node = &forest[nodes[i]];
        costs[i] = cost_minus(node->total, own_cost(tree, nodes[i], node->end));
        while (enclosing.count && nodes[i] >= forest[nodes[*vec_last(&enclosing)]].end)
            enclosing.count--;
        if (enclosing.count)
            costs[*vec_last(&enclosing)] = cost_minus(costs[*vec_last(&enclosing)], costs[i]);
        vec_push(&enclosing, i);
    }
    vec_deinit(&enclosing);
    return costs;
}

static void start_at_innermost(struct call_tree *tree, const uint32_t *nodes, size_t count)
{
    struct cost *costs = innermost_costs(tree, nodes, count);
    bool toward_callees = tree->direction == TOWARD_CALLEES;
    for (size_t i = 0; i < count; i++)
        add_cursor(tree, nodes[i], costs[i], toward_callees ? NOT_REENTERING : ALL_SAMPLES);
    for (size_t i = 0; toward_callees && i < count; i++)
        add_own(tree, nodes[i], costs[i]);
    free(costs);
}

struct call_tree *call_tree_of_function(const struct call_forest *forest, function_id function,
                                        enum call_direction direction)
{
    struct call_tree *tree = create_empty(forest, direction);
    VEC(uint32_t) nodes = {0};
    for (uint32_t i = 0; i < forest->count; i++)
        if (profile_frame(forest->profile, forest->nodes[i].frame)->function == function)
            vec_push(&nodes, i);
    (direction == TOWARD_CALLERS ? start_at_outermost : start_at_innermost)(tree, nodes.items,
                                                                            nodes.count);
    vec_deinit(&nodes);
    return plant(tree);
}

static void add_own_stacks(struct call_tree *tree, const uint32_t *own, size_t count)
{
    const struct call_node *nodes = tree->forest->nodes;
    for (size_t i = 0; i < count; i++)
        add_own(tree, own[i], nodes[own[i]].self);
    for (size_t i = 0, covered = 0; i < count; i++) {
        uint32_t node = own[i];
        if (tree->direction == TOWARD_CALLERS) {
            add_cursor(tree, node, nodes[node].self, ALL_SAMPLES);
        } else if (node >= covered) {
            while (nodes[node].parent != NO_ID)
                node = nodes[node].parent;
            add_subtree(tree, node, OWN_SAMPLES);
            covered = nodes[node].end;
        }
    }
}

struct call_tree *call_tree_of_row(const struct hists *hists, const struct hist_entry *row,
                                   size_t series, enum row_chains chains,
                                   enum call_direction direction, const struct sort_key *step)
{
    uint32_t row_index = row->index;
    if (hists->storage->deferred && row_index != NO_ID) {
        hists = deferred_chains_of(hists, row->groups, series);
        row_index = intern_find(&hists->storage->groups, row->groups, groups_size(hists));
        series = 0;
    }
    struct call_tree *tree =
        create_empty(hists->forests ? &hists->forests[series] : NULL, direction);
    tree->step = step == symbol_key ? NULL : step;
    if (!hists->forests || row_index == NO_ID)
        return plant(tree);
    const struct row_nodes *index = &hists->storage->row_nodes[series];
    size_t count;
    if (chains != ROW_CHILDREN) {
        const uint32_t *own = grouping_members(&index->ending, row_index, &count);
        add_own_stacks(tree, own, count);
    }
    if (chains != ROW_SELF) {
        const uint32_t *through = grouping_members(&index->through, row_index, &count);
        (direction == TOWARD_CALLEES ? start_at_outermost : start_at_innermost)(tree, through,
                                                                                count);
    }
    return plant(tree);
}

void call_tree_destroy(struct call_tree *tree)
{
    if (!tree)
        return;
    call_tree_shed(tree);
    arena_deinit(&tree->arena);
    vec_deinit(&tree->own);
    free(tree);
}

struct call_branch *call_tree_root(struct call_tree *tree)
{
    return &tree->root;
}
