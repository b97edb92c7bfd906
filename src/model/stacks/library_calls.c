#include "model/stacks/library_calls.h"

#include "model/filter/frame_steps.h"
#include "model/functions/inlines.h"
#include "model/profile/cache.h"
#include "model/stacks/shape.h"
#include "model/stacks/stack_merger.h"
#include "model/waiting/waits.h"

struct node_facts {
    uint32_t above_machinery;    /* the node itself, or the nearest above it that is none */
    uint32_t copy, root_of_copy; /* under a library's row; the first is 0 while there is none */
    bool has_own_root;
    struct cost self;
};

struct gatherer {
    const struct selection *selection;
    struct frame_steps steps;
    struct stack_merger merger;
    VEC(struct node_facts) facts;
    VEC(frame_id) path;
};

static uint32_t push(struct gatherer *gatherer, uint32_t parent, frame_id frame,
                     struct frame_owner owner)
{
    uint32_t node = stack_merger_push(&gatherer->merger, parent, frame);
    if (node == gatherer->facts.count) {
        struct node_facts above =
            parent == NO_ID ? (struct node_facts){NO_ID} : gatherer->facts.items[parent];
        vec_push(&gatherer->facts,
                 {owner.rank && owner.role == ROLE_MACHINERY ? above.above_machinery : node,
                  .has_own_root = above.has_own_root || !owner.rank});
    }
    return node;
}

static uint32_t push_place(struct gatherer *gatherer, uint32_t node, frame_id loaded)
{
    const struct frame_steps *steps = &gatherer->steps;
    for (uint32_t i = steps->starts[loaded]; i < steps->starts[loaded + 1]; i++) {
        struct frame_owner owner = steps->owners.items[i];
        if (!owner.rank && !takes_self_cost(gatherer->selection->profile, steps->frames.items[i]))
            continue;
        if (owner.role == ROLE_FUNCTION && node != NO_ID)
            node = gatherer->facts.items[node].above_machinery;
        node = push(gatherer, owner.rank ? node : NO_ID, steps->frames.items[i], owner);
    }
    return node;
}

static uint32_t put_under(struct gatherer *gatherer, uint32_t leaf, struct leading_library library)
{
    struct frame_owner kept = {0};
    uint32_t root =
        push(gatherer, NO_ID, frame_of_emptied_stack(gatherer->selection, library), kept);
    if (leaf == NO_ID)
        return root;
    if (gatherer->facts.items[leaf].copy && gatherer->facts.items[leaf].root_of_copy == root)
        return gatherer->facts.items[leaf].copy;
    const struct stack *nodes = gatherer->merger.nodes;
    for (uint32_t at = leaf; at != NO_ID; at = nodes[at].parent)
        vec_push(&gatherer->path, nodes[at].frame);
    uint32_t node = root;
    while (gatherer->path.count)
        node = push(gatherer, node, gatherer->path.items[--gatherer->path.count], kept);
    gatherer->facts.items[leaf].copy = node;
    gatherer->facts.items[leaf].root_of_copy = root;
    return node;
}

static void gather(struct gatherer *gatherer, struct series series, struct job *job)
{
    const struct profile *profile = gatherer->selection->profile;
    struct leading_library *libraries = frame_steps_libraries(&gatherer->steps, profile);
    uint32_t *node_of_stack = NEW(uint32_t, profile->stack_count);
    for (stack_id i = 0; i < profile->stack_count && !job_cancelled(job); i++) {
        struct stack stack = profile->stacks[i];
        node_of_stack[i] = push_place(
            gatherer, stack.parent == NO_ID ? NO_ID : node_of_stack[stack.parent], stack.frame);
    }
    for (bucket_id i = 0; i < profile->bucket_count && !job_cancelled(job); i++) {
        struct cost cost = selection_bucket_cost(gatherer->selection, i);
        if (!cost.samples || !series_has(series, &profile->contexts[profile->buckets[i].context]))
            continue;
        struct bucket bucket = bucket_whole(profile, &profile->buckets[i]);
        stack_id callers = bucket_callers(profile, &bucket);
        uint32_t node =
            push_place(gatherer, callers == NO_ID ? NO_ID : node_of_stack[callers], bucket.frame);
        if (node == NO_ID || !gatherer->facts.items[node].has_own_root)
            node =
                put_under(gatherer, node,
                          frame_steps_library(&gatherer->steps, libraries, callers, bucket.frame));
        cost_add(&gatherer->facts.items[node].self, cost);
    }
    free(node_of_stack);
    free(libraries);
}

static struct call_forest *lay_out(const struct gatherer *gatherer)
{
    uint32_t count = gatherer->merger.count;
    uint32_t *places = NEW(uint32_t, count);
    struct preorder_node *ordered = preorder_of(gatherer->merger.nodes, count, places);
    struct call_forest *forest = NEW(struct call_forest, 1);
    *forest =
        (struct call_forest){gatherer->selection->profile, NEW(struct call_node, count), count};
    for (uint32_t i = 0; i < count; i++) {
        struct preorder_node node = ordered[places[i]];
        struct cost self = gatherer->facts.items[i].self;
        forest->nodes[places[i]] =
            (struct call_node){node.frame, node.parent, node.end, NO_ID, self, self};
    }
    for (uint32_t i = count; i-- > 0;) {
        const struct call_node *node = &forest->nodes[i];
        cost_add(node->parent == NO_ID ? &forest->total : &forest->nodes[node->parent].total,
                 node->total);
    }
    free(ordered);
    free(places);
    return forest;
}

struct call_forest *library_calls_create(const struct selection *selection, struct series series,
                                         struct job *job)
{
    struct profile *profile = selection->profile;
    bool inlines = selection_expands_inlines(selection, series.event);
    struct gatherer gatherer = {selection};
    profile_lock(profile);
    if (!inlines || profile_load_inlines(profile, job)) {
        gatherer.steps = frame_steps_with_libraries(selection, inlines);
        gather(&gatherer, series, job);
    }
    profile_unlock(profile);
    struct call_forest *forest = job_cancelled(job) ? NULL : lay_out(&gatherer);
    frame_steps_deinit(&gatherer.steps);
    free(stack_merger_take_nodes(&gatherer.merger));
    vec_deinit(&gatherer.facts);
    vec_deinit(&gatherer.path);
    return forest;
}
