#include "model/filter/selection.h"

#include "model/filter/frame_steps.h"
#include "model/profile/cache.h"
#include "model/profile/inlines.h"

enum { LOOK_AHEAD = 24 };

static void drop_by_time(const struct selection *selection, const char *value, bool per_input,
                         uint8_t *restrict kept)
{
    const struct profile *profile = selection->profile;
    const struct samples *samples = &profile->samples;
    size_t count = per_input ? profile->input_count : 1;
    struct time_ranges *ranges = NEW(struct time_ranges, count);
    for (size_t i = 0; i < count; i++) {
        const struct recording *recording = profile->inputs[i]->recording;
        struct time_range span = {profile->first_time, profile->last_time};
        if (per_input)
            span = (struct time_range){recording->first_time, recording->last_time};
        struct error checked_when_pushed;
        time_ranges_init(&ranges[i], value, span, &checked_when_pushed);
    }
    if (count == 1 && ranges->list.count == 1 &&
        ranges->list.items->last >= ranges->list.items->first) {
        struct time_range range = *ranges->list.items;
        for (size_t i = 0; i < samples->count; i++)
            kept[i] &= samples->time[i] - range.first <= range.last - range.first;
    } else {
        for (size_t i = 0; i < samples->count; i++) {
            size_t input = per_input ? sample_context(profile, i)->input : 0;
            kept[i] &= time_ranges_hold(&ranges[input], samples->time[i]);
        }
    }
    for (size_t i = 0; i < count; i++)
        time_ranges_deinit(&ranges[i]);
    free(ranges);
}

/* Adds the kept samples up, or takes the others from the totals, whichever are fewer. */
static struct cost *costs_of_kept(const struct profile *profile, const uint8_t *kept)
{
    const struct samples *samples = &profile->samples;
    size_t kept_count = 0;
    for (size_t i = 0; i < samples->count; i += 64)
        kept_count += 64 * kept[i];
    bool adds = kept_count < samples->count / 2;
    uint64_t sign = adds ? 1 : UINT64_MAX;
    struct cost *costs = NEW(struct cost, profile->bucket_count);
    if (!adds && profile->bucket_count)
        memcpy(costs, profile->bucket_costs, profile->bucket_count * sizeof *costs);
    const uint8_t *end = kept + samples->count;
    for (const uint8_t *at = kept; (at = memchr(at, adds, (size_t)(end - at)));) {
        for (; at < end && *at == adds; at++) {
            size_t i = (size_t)(at - kept);
            __builtin_prefetch(&costs[samples->bucket[MIN(i + LOOK_AHEAD, samples->count - 1)]]);
            cost_add(&costs[samples->bucket[i]], (struct cost){sign * samples->period[i], sign});
        }
    }
    return costs;
}

static bool keeps_cpu(const struct matcher *matcher, const struct samples *samples, size_t index)
{
    return samples->cpu && samples->cpu[index] != NO_CPU &&
           matcher_keeps_cpu(matcher, samples->cpu[index]);
}

static void select_samples(struct selection *selection, const struct matcher *matcher,
                           const struct selection_request *request)
{
    const struct profile *profile = selection->profile;
    const struct samples *samples = &profile->samples;
    const uint8_t *mask = request->sample_mask;
    bool by_cpu = filters_have(&selection->filters, FILTER_CPU);
    selection->bucket_costs = profile->bucket_costs;
    if (!filters_have(&selection->filters, FILTER_TIME) && !by_cpu && !mask)
        return;
    uint8_t *kept = memset(xreallocarray(NULL, samples->count, 1), true, samples->count);
    for (size_t i = 0; (mask || by_cpu) && i < samples->count; i++)
        kept[i] = (!mask || mask[i]) && (!by_cpu || keeps_cpu(matcher, samples, i));
    vec_each (filter, &selection->filters.list)
        if (filter->kind == FILTER_TIME)
            drop_by_time(selection, filter->value, request->time_per_input, kept);
    selection->bucket_costs = costs_of_kept(profile, kept);
    selection->sample_kept = kept;
}

static struct code_verdict *judge_frames(const struct selection *selection,
                                         const struct matcher *matcher, bool inlines)
{
    struct profile *profile = selection->profile;
    struct function_judge judge = function_judge_for(profile, &selection->filters, matcher);
    struct code_verdict *verdicts = NEW(struct code_verdict, profile->frame_count);
    for (frame_id frame = 0; frame < profile->frame_count; frame++) {
        size_t count = 0;
        const frame_id *inlined = inlines ? profile_inlined_frames(profile, frame, &count) : NULL;
        verdicts[frame] = judge_frame(&judge, frame);
        for (size_t i = 0; i < count; i++) {
            struct code_verdict verdict = judge_frame(&judge, inlined[i]);
            verdict.as_sampled &= profile->options.inlines_stand_alone && i + 1 == count;
            verdict_add(&verdicts[frame], verdict);
        }
    }
    function_judge_deinit(&judge);
    return verdicts;
}

/* The focus bits that each stack's frames have together. */
static uint64_t *judge_stacks(const struct profile *profile, const struct code_verdict *verdicts,
                              uint8_t *excluded)
{
    uint64_t *focus = NEW(uint64_t, profile->stack_count);
    for (size_t i = 0; i < profile->stack_count; i++) {
        struct stack stack = profile->stacks[i];
        bool is_root = stack.parent == NO_ID;
        focus[i] = verdicts[stack.frame].focus | (is_root ? 0 : focus[stack.parent]);
        excluded[i] = verdicts[stack.frame].excluded || (!is_root && excluded[stack.parent]);
    }
    return focus;
}

static void drop_by_code(struct selection *selection, const struct matcher *matcher, bool by_stack,
                         bool inlines)
{
    const struct profile *profile = selection->profile;
    struct code_verdict *verdicts = judge_frames(selection, matcher, inlines);
    uint8_t *excluded = NEW(uint8_t, by_stack ? profile->stack_count : 0);
    uint64_t *focus = by_stack ? judge_stacks(profile, verdicts, excluded) : NULL;
    uint64_t wanted = matcher_focus_bits(matcher);
    for (size_t i = 0; i < profile->bucket_count; i++) {
        const struct bucket *bucket = &profile->buckets[i];
        struct code_verdict verdict = verdicts[bucket->frame];
        if (by_stack && bucket->stack != NO_ID) {
            verdict.focus |= focus[bucket->stack];
            verdict.excluded |= excluded[bucket->stack];
        }
        selection->bucket_kept[i] &=
            verdict.as_sampled && !verdict.excluded && verdict.focus == wanted;
    }
    free(focus);
    free(excluded);
    free(verdicts);
}

static bool has_inlines(const struct selection *selection)
{
    for (size_t i = 0; i < selection->profile->event_count; i++)
        if (selection_expands_inlines(selection, i))
            return true;
    return false;
}

static bool select_buckets(struct selection *selection, const struct matcher *matcher,
                           struct job *job)
{
    struct profile *profile = selection->profile;
    bool by_thread = false;
    bool by_code = false;
    bool by_stack = false;
    vec_each (filter, &selection->filters.list) {
        by_thread |= filter->kind <= FILTER_TID;
        by_code |= filter_judges_sampled_code(filter->kind);
        by_stack |= filter_judges_stacks(filter->kind);
    }
    if (!by_thread && !by_code && !by_stack)
        return true;

    uint8_t *contexts = NEW(uint8_t, profile->context_count);
    for (size_t i = 0; i < profile->context_count; i++) {
        const struct context *context = &profile->contexts[i];
        contexts[i] = matcher_keeps_thread(matcher, context->pid, context->tid,
                                           profile_string(profile, context->comm));
    }
    selection->bucket_kept = NEW(uint8_t, profile->bucket_count);
    for (size_t i = 0; i < profile->bucket_count; i++)
        selection->bucket_kept[i] = contexts[profile->buckets[i].context];
    free(contexts);
    if (!by_code && !by_stack)
        return true;

    bool inlines = (by_stack || profile->options.inlines_stand_alone) && has_inlines(selection);
    profile_lock(profile);
    bool ready = !inlines || profile_load_inlines(profile, job);
    if (ready)
        drop_by_code(selection, matcher, by_stack, inlines);
    profile_unlock(profile);
    return ready;
}

static void add_up(struct selection *selection)
{
    const struct profile *profile = selection->profile;
    bool only_named = filters_have(&selection->filters, FILTER_NAMED);
    selection->totals = NEW(struct cost, profile->input_count * profile->event_count);
    selection->kept_totals = NEW(struct cost, profile->input_count * profile->event_count);
    for (bucket_id i = 0; i < profile->bucket_count; i++) {
        const struct bucket *bucket = &profile->buckets[i];
        if (only_named &&
            !profile_function(profile, profile_frame(profile, bucket->frame)->function)->symbol)
            continue;
        const struct context *context = &profile->contexts[bucket->context];
        size_t slot = context->input * profile->event_count + context->event;
        cost_add(&selection->totals[slot], selection->bucket_costs[i]);
        cost_add(&selection->kept_totals[slot], selection_bucket_cost(selection, i));
    }
}

static _Atomic uint64_t selections_made;

struct selection *selection_create(struct profile *profile, const struct selection_request *request,
                                   struct job *job)
{
    struct selection *selection = NEW(struct selection, 1);
    *selection = (struct selection){
        .profile = profile,
        .filters =
            request->filters ? filters_copy(request->filters) : (struct filters){.list.count = 0},
        .inlines = request->inlines,
        .inlines_in_dumps_only = request->inlines_in_dumps_only,
        .max_stack = request->max_stack,
        .serial = ++selections_made,
    };
    struct matcher *matcher = matcher_create(
        &selection->filters, (struct time_range){profile->first_time, profile->last_time});
    select_samples(selection, matcher, request);
    bool whole = !job_cancelled(job) && select_buckets(selection, matcher, job);
    matcher_destroy(matcher);
    if (!whole) {
        selection_destroy(selection);
        return NULL;
    }
    add_up(selection);
    return selection;
}

void selection_destroy(struct selection *selection)
{
    if (!selection)
        return;
    if (selection->sample_kept)
        free((void *)selection->bucket_costs);
    free(selection->sample_kept);
    free(selection->bucket_kept);
    free(selection->totals);
    free(selection->kept_totals);
    filters_deinit(&selection->filters);
    free(selection);
}

struct cost selection_total(const struct selection *selection, struct series series, bool relative)
{
    const struct profile *profile = selection->profile;
    const struct cost *totals = relative ? selection->kept_totals : selection->totals;
    size_t first_event = series.event == NO_ID ? 0 : series.event;
    size_t end_event =
        MIN(series.event == NO_ID ? SIZE_MAX : first_event + 1, profile->event_count);
    struct cost sum = {0, 0};
    for (size_t input = 0; input < profile->input_count; input++)
        for (size_t event = first_event; event < end_event; event++)
            if (series.input == NO_ID || series.input == input)
                cost_add(&sum, totals[input * profile->event_count + event]);
    return sum;
}
