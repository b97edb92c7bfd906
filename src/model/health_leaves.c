/* A frame-pointer chain looks whole, yet lacks the caller of a sampled function that has made no
 * frame of its own. Only that function's unwind rules can tell. */
#include "model/health.h"
#include "model/metric.h"
#include "symbols/unwind.h"

static bool has_pointer_chain(const struct profile *profile, const struct context *context)
{
    const struct profile_event *event = &profile->events[context->event];
    const struct input *input = profile->inputs[context->input];
    /* With a link register, the stack reader has put the caller back. */
    return context->stack_end == STACK_COMPLETE && !event->has_stack_dumps &&
           !event->recorded->synthesized && !event_has_lbr_call_stack(event->recorded) &&
           input->arch && input->arch->unwinding->link == UNWIND_NO_REGISTER;
}

/* By function. */
static uint64_t *count_skipping_samples(const struct profile *profile, uint32_t function_count)
{
    uint64_t *by_frame = NEW(uint64_t, profile->frame_count);
    for (bucket_id id = 0; id < profile->bucket_count; id++)
        if (has_pointer_chain(profile, &profile->contexts[profile->buckets[id].context]))
            by_frame[profile->buckets[id].frame] += profile->bucket_costs[id].samples;

    uint64_t *by_function = NEW(uint64_t, function_count);
    struct unwinder *unwinder = unwinder_create(UNWIND_CACHED);
    for (frame_id id = 0; id < profile->frame_count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        if (by_frame[id] && frame->object &&
            unwind_omits_frame_pointer(unwinder, frame->object, frame->offset))
            by_function[frame->function] += by_frame[id];
    }
    unwinder_destroy(unwinder);
    free(by_frame);
    return by_function;
}

void health_add_skipped_callers(struct health *health, const struct profile *profile)
{
    uint32_t function_count = profile->functions.count;
    uint64_t *counts = count_skipping_samples(profile, function_count);
    uint64_t samples = 0;
    for (size_t i = 0; i < profile->event_count; i++)
        samples += profile->events[i].total.samples;
    uint64_t skipping = 0;
    VEC(struct health_culprit) culprits = {0};
    for (function_id id = 0; id < function_count; id++) {
        const char *name = counts[id] ? function_name(profile_function(profile, id)) : NULL;
        skipping += counts[id];
        if (name)
            vec_push(&culprits, {name, "", percent_of(counts[id], samples)});
    }
    if (skipping)
        health_add(health,
                   &(struct health_finding){
                       "callers skipped",
                       "lack their direct caller, since the sampled function had made no frame",
                       "this is usual with -g, and Self is right; for every caller, record with "
                       "`perf record --call-graph dwarf COMMAND`",
                       percent_of(skipping, samples), .never_warn = true,
                       .culprits = culprits.items, .culprit_count = culprits.count});
    vec_deinit(&culprits);
    free(counts);
}
