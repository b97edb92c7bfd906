#include "model/health/health_profile.h"

#include "model/health/health_runtimes.h"
#include "model/health/health_tally.h"
#include "model/health/health_waits.h"
#include "model/machine/stack_reader.h"
#include "model/profile/metric.h"
#include "model/waiting/notes.h"
#include "model/waiting/waits.h"
#include "perfdata/span_probe.h"
#include "symbols/jit/runtimes.h"

#include <fnmatch.h>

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

/* By event. `record --wall` takes these for their times, with short stacks or none on purpose. */
static bool *find_marking_events(const struct profile *profile)
{
    static const char *const starts[] = {"sched:sched_waking", "raw_syscalls:", SPAN_GROUP_PREFIX};
    bool *marks = NEW(bool, profile->event_count);
    if (!inputs_are_of_wall_time(profile->inputs, profile->input_count))
        return marks;
    for (size_t i = 0; i < profile->event_count; i++)
        for (size_t j = 0; j < ARRAY_SIZE(starts); j++)
            marks[i] |= !strncmp(profile->events[i].name, starts[j], strlen(starts[j]));
    return marks;
}

/* Buckets that differ in nothing that is judged: one of them, and what its callers add. */
struct alike {
    const struct bucket *bucket;
    struct object *lost, *outermost;
    uint64_t samples;
};

/* A gap lies in the user stack, even if the kernel was sampled. */
static const struct frame *innermost_user_frame(const struct profile *profile,
                                                const struct bucket *bucket)
{
    const struct frame *frame = profile_frame(profile, bucket->frame);
    for (stack_id id = bucket->stack; id != NO_ID && frame->cpumode == CPUMODE_KERNEL;
         id = profile->stacks[id].parent)
        frame = profile_frame(profile, profile->stacks[id].frame);
    return frame;
}

static void tally_alike(struct health_tally *tally, const struct profile *profile,
                        struct alike alike)
{
    if (!alike.bucket)
        return;
    const struct context *context = &profile->contexts[alike.bucket->context];
    const struct frame *frame = profile_frame(profile, alike.bucket->frame);
    struct health_sample sample = {.event = profile->events[context->event].name,
                                   .stack_end = context->stack_end,
                                   .unmapped = !frame->object && frame->offset,
                                   .in_kernel = frame->cpumode == CPUMODE_KERNEL};
    if (sample.stack_end == STACK_SKIPS_CALLER || sample.stack_end == STACK_HIDES_LAST_TAIL_CALL) {
        const struct frame *user = innermost_user_frame(profile, alike.bucket);
        /* Nobody rebuilds an interpreter to see one more of its functions. */
        if (sample.stack_end == STACK_HIDES_LAST_TAIL_CALL && user->object &&
            runtime_of_binary(object_long_name(user->object)))
            sample.stack_end = STACK_HIDES_TAIL_CALL;
        else
            sample.function = function_name(profile_function(profile, user->function));
    }
    sample.in_caller = profile_function(profile, frame->function)->symbol != NULL;
    sample.unnamed = sample.in_caller ? alike.lost : frame->object;
    if (sample.stack_end > STACK_COMPLETE) {
        sample.outermost = alike.outermost ?: frame->object;
        sample.dump_size = profile->events[context->event].recorded->attr.sample_stack_user;
    }
    health_tally_add(tally, &sample, alike.samples);
}

enum frame_sort { NAMED_IN_USER, NAMED_IN_KERNEL, ODD_FRAME };

static uint8_t *sort_frames(const struct profile *profile)
{
    uint8_t *sorts = NEW(uint8_t, profile->frame_count);
    for (frame_id id = 0; id < profile->frame_count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        bool is_named = frame->object && profile_function(profile, frame->function)->symbol;
        sorts[id] = is_named ? frame->cpumode == CPUMODE_KERNEL : ODD_FRAME;
    }
    return sorts;
}

static void tally_profile(struct health_tally *tally, const struct profile *profile,
                          const frame_id *outermost, const bool *marks)
{
    frame_id *lost = find_lost_callers(profile);
    uint8_t *sorts = sort_frames(profile);
    struct alike(*runs)[ODD_FRAME] = xcalloc(profile->context_count, sizeof *runs);
    for (const struct bucket *bucket = profile->buckets;
         bucket && bucket < profile->buckets + profile->bucket_count; bucket++) {
        const struct context *context = &profile->contexts[bucket->context];
        if (context->cause || marks[context->event])
            continue;
        bool is_whole = context->stack_end <= STACK_COMPLETE;
        struct alike next = {bucket, object_of(profile, lost, bucket->stack),
                             is_whole ? NULL : object_of(profile, outermost, bucket->stack),
                             profile->bucket_costs[bucket - profile->buckets].samples};
        if (sorts[bucket->frame] == ODD_FRAME || (!is_whole && !next.outermost) ||
            context->stack_end == STACK_SKIPS_CALLER ||
            context->stack_end == STACK_HIDES_LAST_TAIL_CALL) {
            tally_alike(tally, profile, next);
            continue;
        }
        struct alike *run = &runs[bucket->context][sorts[bucket->frame]];
        if (run->lost == next.lost && run->outermost == next.outermost)
            next.samples += run->samples;
        else
            tally_alike(tally, profile, *run);
        *run = next;
    }
    for (context_id id = 0; id < profile->context_count; id++)
        for (enum frame_sort sort = 0; sort < ODD_FRAME; sort++)
            tally_alike(tally, profile, runs[id][sort]);
    free(runs);
    free(sorts);
    free(lost);
}

/* The time that a derived context is part of, if the run's length depends on it; else NULL. That
 * leaves idle threads out. The path alone would not do, since it leaves a wait for its waker. */
static const char *telling_time(const struct profile *profile, const struct context *context)
{
    const char *event = profile->events[context->event].name;
    const struct waits *waits = profile_waits(profile, context->input);
    uint32_t life = context_cause(profile, context)->life;
    /* A thread that never ran has only a snapshot, which no remedy would change. */
    if (life == NO_ID || !waits->lives.items[life].time_in[STATE_RUNNING])
        return NULL;
    if (!strcmp(event, wait_event_names[WAIT_PATH]))
        return "the critical path";
    bool is_main = life == waits->first_life && !strcmp(event, wait_event_names[WAIT_WALL]);
    return is_main ? "the main thread's time" : NULL;
}

/* Whether a thread of its own process ended the wait by exiting, and so without a stack. */
static bool is_join(const struct profile *profile, const struct context *context)
{
    bucket_id id = context_cause(profile, context)->waker;
    const struct bucket *waker = id == NO_ID ? NULL : &profile->buckets[id];
    return waker && waker->stack == NO_ID && profile->contexts[waker->context].pid == context->pid;
}

/* A launcher such as Java's only joins the thread that does the work, so its stack tells nothing.
 */
static bool is_cut_wait(const struct profile *profile, const struct context *context)
{
    return stack_is_cut(context->stack_end) && context_state(profile, context) != STATE_RUNNING &&
           !is_join(profile, context);
}

static uint32_t largest_dump(const struct profile *profile)
{
    uint32_t size = 0;
    for (size_t i = 0; i < profile->event_count; i++)
        if (profile->events[i].recorded)
            size = MAX(size, profile->events[i].recorded->attr.sample_stack_user);
    return size;
}

/* One switch among thousands may stand for most of the run, so cut waits are weighed by length. */
static void tally_times(struct health_tally *times, const struct profile *profile,
                        const frame_id *outermost)
{
    uint32_t dump_size = largest_dump(profile);
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        const struct bucket *bucket = &profile->buckets[id];
        const struct context *context = &profile->contexts[bucket->context];
        struct health_sample sample = {.event =
                                           context->cause ? telling_time(profile, context) : NULL};
        if (!sample.event)
            continue;
        if (is_cut_wait(profile, context)) {
            sample.stack_end = context->stack_end;
            sample.outermost = object_of(profile, outermost, bucket->stack)
                                   ?: profile_frame(profile, bucket->frame)->object;
            sample.dump_size = dump_size;
        }
        health_tally_add(times, &sample, profile->bucket_costs[id].period);
    }
}

/* A chain of frame pointers counts as whole at the C library's start-up code, which keeps none. */
static void add_start_up(struct health *health, const struct profile *profile,
                         const frame_id *outermost, const bool *marks, uint64_t all)
{
    uint64_t samples = 0;
    const struct object *asked = NULL;
    bool is_libc = false;
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        const struct bucket *bucket = &profile->buckets[id];
        const struct context *context = &profile->contexts[bucket->context];
        frame_id last = bucket->stack == NO_ID ? NO_ID : outermost[bucket->stack];
        if (last == NO_ID || context->cause || marks[context->event] ||
            stack_is_cut(context->stack_end) ||
            event_has_stack_dumps(profile->events[context->event].recorded))
            continue;
        const struct object *object = profile_frame(profile, last)->object;
        if (object != asked)
            is_libc = !fnmatch("libc[.-]*", object_short_name(object), 0);
        asked = object;
        samples += is_libc ? profile->bucket_costs[id].samples : 0;
    }
    if (samples)
        health_add(health,
                   &(struct health_finding){
                       "start-up frames", "have stacks that end in the C library's start-up code",
                       "none is needed: only _start, __libc_start_main and clone lose Children",
                       percent_of(samples, all), .never_warn = true});
}

struct health *health_of_profile(const struct profile *profile)
{
    struct health_tally tally = {0}, times = {0};
    frame_id *outermost = find_outermost(profile);
    bool *marks = find_marking_events(profile);
    tally_profile(&tally, profile, outermost, marks);
    if (profile_has_derived_events(profile))
        tally_times(&times, profile, outermost);
    struct health *health =
        health_of_tallies(&tally, &times, profile->inputs, profile->input_count);
    add_start_up(health, profile, outermost, marks, tally.samples);
    free(marks);
    free(outermost);
    health_tally_deinit(&tally);
    health_tally_deinit(&times);
    health_add_unnamed_python(health, profile);
    health_add_waits(health, profile);
    return health;
}
