#include "model/health/health_profile.h"

#include "model/health/health_tally.h"
#include "model/profile/metric.h"
#include "symbols/unwind/unwind.h"

/* For each stack, its nearest frame in a file that is lost, or NO_ID. NULL if no file is. */
static frame_id *find_lost_callers(const struct profile *profile)
{
    bool *is_lost = NEW(bool, profile->frame_count);
    bool any = false;
    for (frame_id id = 0; id < profile->frame_count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        is_lost[id] = frame->is_return && frame->object &&
                      !profile_function(profile, frame->function)->symbol &&
                      health_file_is_lost(frame->object);
        any |= is_lost[id];
    }
    frame_id *lost = any ? NEW(frame_id, profile->stack_count) : NULL;
    for (stack_id id = 0; lost && id < profile->stack_count; id++) {
        const struct stack *stack = &profile->stacks[id];
        if (is_lost[stack->frame])
            lost[id] = stack->frame;
        else
            lost[id] = stack->parent == NO_ID ? NO_ID : lost[stack->parent];
    }
    free(is_lost);
    return lost;
}

/* For each stack, its outermost frame that lies in an object, or NO_ID. */
static frame_id *find_outermost(const struct profile *profile)
{
    frame_id *outermost = NEW(frame_id, profile->stack_count);
    for (stack_id id = 0; id < profile->stack_count; id++) {
        const struct stack *stack = &profile->stacks[id];
        outermost[id] = stack->parent == NO_ID ? NO_ID : outermost[stack->parent];
        if (outermost[id] == NO_ID && profile_frame(profile, stack->frame)->object)
            outermost[id] = stack->frame;
    }
    return outermost;
}

static struct object *object_of(const struct profile *profile, const frame_id *by_stack,
                                stack_id stack)
{
    if (!by_stack || stack == NO_ID || by_stack[stack] == NO_ID)
        return NULL;
    return profile_frame(profile, by_stack[stack])->object;
}

static bool starts_program(const struct profile *profile, const frame_id *outermost, stack_id stack)
{
    struct object *object = object_of(profile, outermost, stack);
    return object && unwind_is_program_start(
                         object, frame_lookup_offset(profile_frame(profile, outermost[stack])));
}

static void tally_profile(struct health_tally *tally, const struct profile *profile)
{
    frame_id *lost = find_lost_callers(profile);
    frame_id *outermost = find_outermost(profile);
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        const struct bucket *bucket = &profile->buckets[id];
        const struct context *context = &profile->contexts[bucket->context];
        const struct frame *frame = profile_frame(profile, bucket->frame);
        struct health_sample sample = {.event = profile->events[context->event].recorded->name,
                                       .stack_end = context->stack_end,
                                       .unmapped = !frame->object && frame->offset,
                                       .in_kernel = frame->cpumode == CPUMODE_KERNEL};
        sample.in_caller = profile_function(profile, frame->function)->symbol != NULL;
        sample.unnamed = sample.in_caller ? object_of(profile, lost, bucket->stack) : frame->object;
        if (sample.stack_end == STACK_NO_FRAME_POINTER &&
            starts_program(profile, outermost, bucket->stack))
            sample.stack_end = STACK_COMPLETE;
        if (sample.stack_end > STACK_COMPLETE) {
            struct object *last = object_of(profile, outermost, bucket->stack);
            sample.outermost = last ? last : frame->object;
            sample.dump_size = profile->events[context->event].recorded->attr.sample_stack_user;
        }
        health_tally_add(tally, &sample, profile->bucket_costs[id].samples);
    }
    free(lost);
    free(outermost);
}

struct health *health_of_profile(const struct profile *profile)
{
    struct health_tally tally = {0};
    tally_profile(&tally, profile);
    struct health *health = health_of_tally(&tally, profile->inputs, profile->input_count);
    health_tally_deinit(&tally);
    return health;
}

/* A frame-pointer chain looks whole, yet lacks the caller of a sampled function that has made no
 * frame of its own. Only that function's unwind rules can tell. */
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
