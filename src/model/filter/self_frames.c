#include "model/filter/self_frames.h"

#include "model/filter/frame_steps.h"
#include "model/waiting/waits.h"

/* A stack from its outermost frame to some depth. */
struct descent {
    frame_id self; /* NO_ID while no frame is left */
    bool has_ended;
};

static const struct descent at_root = {NO_ID, false};

static struct descent descend(const struct profile *profile, const struct frame_steps *steps,
                              struct descent at, frame_id loaded)
{
    if (at.has_ended)
        return at;
    for (uint32_t i = steps->starts[loaded]; i < steps->starts[loaded + 1]; i++)
        if (at.self == NO_ID || takes_self_cost(profile, steps->frames.items[i]))
            at.self = steps->frames.items[i];
    at.has_ended = frame_steps_end_stack(steps, loaded);
    return at;
}

static struct descent *descend_stacks(const struct profile *profile,
                                      const struct frame_steps *steps)
{
    struct descent *descents = NEW(struct descent, profile->stack_count);
    for (stack_id i = 0; i < profile->stack_count; i++) {
        struct stack stack = profile->stacks[i];
        descents[i] = descend(
            profile, steps, stack.parent == NO_ID ? at_root : descents[stack.parent], stack.frame);
    }
    return descents;
}

/* For the events that expand inlines, or for the others. */
static void find_self_frames(const struct selection *selection, bool inlines, frame_id *frames)
{
    const struct profile *profile = selection->profile;
    struct frame_steps steps = frame_steps_unmerged(selection, inlines);
    struct descent *descents = descend_stacks(profile, &steps);
    struct leading_library *libraries = frame_steps_libraries(&steps, profile);
    for (bucket_id i = 0; i < profile->bucket_count; i++) {
        const struct bucket *bucket = &profile->buckets[i];
        if (selection_expands_inlines(selection, profile->contexts[bucket->context].event) !=
            inlines)
            continue;
        stack_id callers = bucket_callers(profile, bucket);
        struct descent above = callers == NO_ID ? at_root : descents[callers];
        frames[i] = descend(profile, &steps, above, bucket->frame).self;
        if (frames[i] == NO_ID)
            frames[i] = frame_of_emptied_stack(
                selection, frame_steps_library(&steps, libraries, callers, bucket->frame));
    }
    free(libraries);
    free(descents);
    frame_steps_deinit(&steps);
}

bool selection_judges_self_frames(const struct selection *selection)
{
    const struct filters *filters = &selection->filters;
    bool moves_self = filters_have(filters, FILTER_OWN_CODE);
    if (filters_have(filters, FILTER_SYMBOL))
        return moves_self || profile_has_derived_events(selection->profile);
    return moves_self && filters_have(filters, FILTER_DSO);
}

frame_id *self_frames_of(const struct selection *selection)
{
    frame_id *frames = NEW(frame_id, selection->profile->bucket_count);
    bool is_done[2] = {false, false};
    for (size_t event = 0; event < selection->profile->event_count; event++) {
        bool inlines = selection_expands_inlines(selection, event);
        if (!is_done[inlines])
            find_self_frames(selection, inlines, frames);
        is_done[inlines] = true;
    }
    return frames;
}
