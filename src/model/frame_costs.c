#include "model/frame_costs.h"

#include "model/profile.h"

struct placing {
    const struct profile *profile;
    uint32_t *place_of_frame; /* an index into `places`, or NO_ID */
    VEC(struct place_cost) places;
    stack_id *nearest; /* for each stack, the innermost node that has a place, or NO_ID */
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

    placing->nearest = NEW(stack_id, profile->stack_count);
    for (stack_id i = 0; i < profile->stack_count; i++) {
        struct stack stack = profile->stacks[i];
        stack_id above = stack.parent == NO_ID ? NO_ID : placing->nearest[stack.parent];
        placing->nearest[i] = placing->place_of_frame[stack.frame] == NO_ID ? above : i;
    }
}

/* Whether the stack from NODE outward holds the place. */
static bool passes(const struct placing *placing, stack_id node, uint32_t place)
{
    const struct stack *stacks = placing->profile->stacks;
    for (; node != NO_ID && (node = placing->nearest[node]) != NO_ID; node = stacks[node].parent)
        if (placing->place_of_frame[stacks[node].frame] == place)
            return true;
    return false;
}

static int compare_places(const void *a, const void *b)
{
    return COMPARE(((const struct place_cost *)a)->place, ((const struct place_cost *)b)->place);
}

struct frame_costs frame_costs_of(const struct selection *selection, struct series series,
                                  function_id function, frame_placer *placer, void *context)
{
    const struct profile *profile = selection->profile;
    struct placing placing = {.profile = profile};
    place_frames(&placing, function, placer, context);

    struct cost *below = NEW(struct cost, profile->stack_count);
    for (bucket_id i = 0; i < profile->bucket_count; i++) {
        const struct bucket *bucket = &profile->buckets[i];
        uint32_t place = placing.place_of_frame[bucket->frame];
        if (place == NO_ID && (bucket->stack == NO_ID || placing.nearest[bucket->stack] == NO_ID))
            continue;
        struct cost cost = selection_bucket_cost(selection, i);
        if (!cost.samples || !series_has(series, &profile->contexts[bucket->context]))
            continue;
        stack_id callers = bucket_callers(profile, bucket);
        if (callers != NO_ID && placing.nearest[callers] != NO_ID)
            cost_add(&below[placing.nearest[callers]], cost);
        if (place == NO_ID)
            continue;
        cost_add(&placing.places.items[place].self, cost);
        if (!passes(&placing, callers, place))
            cost_add(&placing.places.items[place].inclusive, cost);
    }
    for (stack_id i = profile->stack_count; i-- > 0;) {
        if (placing.nearest[i] != i)
            continue;
        struct stack stack = profile->stacks[i];
        uint32_t place = placing.place_of_frame[stack.frame];
        if (stack.parent != NO_ID && placing.nearest[stack.parent] != NO_ID)
            cost_add(&below[placing.nearest[stack.parent]], below[i]);
        if (below[i].samples && !passes(&placing, stack.parent, place)) {
            cost_add(&placing.places.items[place].calls, below[i]);
            cost_add(&placing.places.items[place].inclusive, below[i]);
        }
    }
    free(below);
    free(placing.nearest);
    free(placing.place_of_frame);
    vec_sort(&placing.places, compare_places);
    return (struct frame_costs){placing.places.items, placing.places.count};
}

void frame_costs_deinit(struct frame_costs *costs)
{
    free(costs->places);
    *costs = (struct frame_costs){0};
}
