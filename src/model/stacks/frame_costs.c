#include "model/stacks/frame_costs.h"

#include "model/functions/inlines.h"
#include "model/owners/frame_owners.h"
#include "model/profile/cache.h"
#include "model/stacks/preorder.h"

struct placing {
    const struct profile *profile;
    uint32_t *place_of_frame; /* an index into `places`, or NO_ID */
    VEC(struct place_cost) places;
    /* The stacks with only their frames that have a place: first calls, then sampled frames. */
    VEC(struct stack) nodes;
    VEC(struct cost) costs; /* by node */
    uint32_t call_count;
};

static bool in_function(const struct profile *profile, const struct frame *frame, function_id id)
{
    if (id == NO_ID || frame->function == id)
        return true;
    const struct function *function = profile_function(profile, id);
    return function->symbol &&
           function->symbol == profile_function(profile, frame->function)->symbol;
}

static void place_frames(struct placing *placing, function_id function, frame_placer *placer,
                         void *context)
{
    const struct profile *profile = placing->profile;
    struct intern_table known = {0};
    placing->place_of_frame = NEW(uint32_t, profile->frame_count);
    for (frame_id id = 0; id < profile->frame_count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        uint64_t place = frame_lookup_offset(frame);
        bool counts =
            in_function(profile, frame, function) && (!placer || placer(context, frame, &place));
        placing->place_of_frame[id] = counts ? intern_u64(&known, place) : NO_ID;
        if (known.count > placing->places.count)
            vec_push(&placing->places, {.place = place});
    }
    intern_deinit(&known);
}

/* The innermost node of a stack that goes on from PARENT to FRAME, or NO_ID. */
static uint32_t extend(struct placing *placing, uint32_t parent, frame_id frame)
{
    if (placing->place_of_frame[frame] == NO_ID)
        return parent;
    vec_push(&placing->nodes, {parent, frame});
    vec_push(&placing->costs, {0, 0});
    return (uint32_t)placing->nodes.count - 1;
}

/* Under --own-code, where the user's code was when a sample was taken. */
struct own_places {
    bool *is_own;       /* by frame; NULL where samples stay where they are */
    stack_id *of_stack; /* the innermost node with such a frame, or NO_ID */
};

/* A library's function has its own cost, since it is no part of the user's code. */
static struct own_places find_own_places(const struct placing *placing,
                                         const struct selection *selection, struct series series)
{
    struct profile *profile = selection->profile;
    struct own_places own = {0};
    if (!filters_have(&selection->filters, FILTER_OWN_CODE))
        return own;
    bool inlines = selection_expands_inlines(selection, series.event), places_any = false;
    own.is_own = NEW(bool, profile->frame_count);
    profile_lock(profile);
    if (inlines)
        profile_load_inlines(profile, NULL);
    struct frame_owners *owners = frame_owners_of(profile, &selection->filters.owners);
    for (frame_id id = 0; id < profile->frame_count; id++) {
        own.is_own[id] = place_has_own_code(owners, id, inlines);
        places_any |= own.is_own[id] && placing->place_of_frame[id] != NO_ID;
    }
    profile_unlock(profile);
    if (!places_any) {
        free(own.is_own);
        return (struct own_places){0};
    }
    own.of_stack = NEW(stack_id, profile->stack_count);
    for (stack_id i = 0; i < profile->stack_count; i++) {
        struct stack stack = profile->stacks[i];
        own.of_stack[i] = own.is_own[stack.frame] ? i
                          : stack.parent == NO_ID ? NO_ID
                                                  : own.of_stack[stack.parent];
    }
    return own;
}

/* The frame that takes the bucket's Self cost, and its callers. */
static struct stack charged_place(const struct profile *profile, const struct own_places *own,
                                  const struct bucket *bucket)
{
    struct stack place = {bucket_callers(profile, bucket), bucket->frame};
    bool moves = own->is_own && !own->is_own[place.frame] && place.parent != NO_ID &&
                 own->of_stack[place.parent] != NO_ID;
    return moves ? profile->stacks[own->of_stack[place.parent]] : place;
}

static void gather_nodes(struct placing *placing, const struct selection *selection,
                         struct series series)
{
    const struct profile *profile = placing->profile;
    uint32_t *node_of_stack = NEW(uint32_t, profile->stack_count);
    for (stack_id i = 0; i < profile->stack_count; i++) {
        struct stack stack = profile->stacks[i];
        node_of_stack[i] = extend(
            placing, stack.parent == NO_ID ? NO_ID : node_of_stack[stack.parent], stack.frame);
    }
    placing->call_count = (uint32_t)placing->nodes.count;
    struct own_places own = find_own_places(placing, selection, series);
    for (bucket_id i = 0; i < profile->bucket_count; i++) {
        const struct bucket *bucket = &profile->buckets[i];
        if (placing->place_of_frame[bucket->frame] == NO_ID &&
            (bucket->stack == NO_ID || node_of_stack[bucket->stack] == NO_ID))
            continue;
        struct cost cost = selection_bucket_cost(selection, i);
        if (!cost.samples || !series_has(series, &profile->contexts[bucket->context]))
            continue;
        struct stack place = charged_place(profile, &own, bucket);
        uint32_t node = extend(placing, place.parent == NO_ID ? NO_ID : node_of_stack[place.parent],
                               place.frame);
        if (node != NO_ID)
            cost_add(&placing->costs.items[node], cost);
    }
    free(node_of_stack);
    free(own.is_own);
    free(own.of_stack);
    for (size_t i = placing->nodes.count; i-- > 0;)
        if (placing->nodes.items[i].parent != NO_ID)
            cost_add(&placing->costs.items[placing->nodes.items[i].parent],
                     placing->costs.items[i]);
}

/* For each node in pre-order, whether one of its ancestors has the same place. */
static bool *find_repeats(const struct placing *placing, uint32_t *positions)
{
    uint32_t count = (uint32_t)placing->nodes.count;
    struct preorder_node *nodes = preorder_of(placing->nodes.items, count, positions);
    uint32_t *open_until = NEW(uint32_t, placing->places.count);
    bool *repeats = NEW(bool, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *until = &open_until[placing->place_of_frame[nodes[i].frame]];
        repeats[i] = i < *until;
        *until = MAX(*until, nodes[i].end);
    }
    free(open_until);
    free(nodes);
    return repeats;
}

static void add_up(struct placing *placing)
{
    uint32_t *positions = NEW(uint32_t, placing->nodes.count);
    bool *repeats = find_repeats(placing, positions);
    for (size_t i = 0; i < placing->nodes.count; i++) {
        struct place_cost *place =
            &placing->places.items[placing->place_of_frame[placing->nodes.items[i].frame]];
        struct cost cost = placing->costs.items[i];
        bool is_call = i < placing->call_count;
        if (!is_call)
            cost_add(&place->self, cost);
        if (repeats[positions[i]])
            continue;
        cost_add(&place->inclusive, cost);
        if (is_call)
            cost_add(&place->calls, cost);
    }
    free(repeats);
    free(positions);
}

static int compare_places(const void *a, const void *b)
{
    return COMPARE(((const struct place_cost *)a)->place, ((const struct place_cost *)b)->place);
}

struct frame_costs frame_costs_of(const struct selection *selection, struct series series,
                                  function_id function, frame_placer *placer, void *context)
{
    struct placing placing = {.profile = selection->profile};
    place_frames(&placing, function, placer, context);
    gather_nodes(&placing, selection, series);
    add_up(&placing);
    vec_deinit(&placing.nodes);
    vec_deinit(&placing.costs);
    free(placing.place_of_frame);
    vec_sort(&placing.places, compare_places);
    return (struct frame_costs){placing.places.items, placing.places.count};
}

void frame_costs_deinit(struct frame_costs *costs)
{
    free(costs->places);
    *costs = (struct frame_costs){0};
}
