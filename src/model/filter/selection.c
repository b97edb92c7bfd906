#include "model/filter/selection.h"

#include "model/filter/frame_judge.h"
#include "model/filter/kept_samples.h"
#include "model/filter/self_frames.h"
#include "model/functions/inlines.h"
#include "model/profile/cache.h"

static struct code_verdict *judge_frames(struct frame_judge *judge, bool inlines)
{
    const struct profile *profile = judge->profile;
    struct code_verdict *verdicts = NEW(struct code_verdict, profile->frame_count);
    for (frame_id frame = 0; frame < profile->frame_count; frame++)
        verdicts[frame] = judge_place(judge, frame, inlines);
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

/* Under --own-code, each kind of filter may match the sampled frame or the one that takes its Self.
 * Only the latter counts for --symbols in a derived event, so that it picks just one row's waits.
 */
static uint64_t failed_with_self(const struct selection *selection, struct frame_judge *judge,
                                 const struct bucket *bucket, uint64_t failed, frame_id self)
{
    uint64_t by_self = judge_frame(judge, self).failed_kinds;
    uint64_t symbol = filter_kind_bit(FILTER_SYMBOL);
    if (judge->profile->contexts[bucket->context].cause)
        failed = (failed & ~symbol) | (by_self & symbol);
    return filters_have(&selection->filters, FILTER_OWN_CODE)
               ? failed & (by_self | filter_kind_bit(FILTER_NAMED))
               : failed;
}

static void drop_by_code(struct selection *selection, const struct matcher *matcher, bool by_stack,
                         bool inlines)
{
    const struct profile *profile = selection->profile;
    struct frame_judge judge = {selection->profile, matcher, selection_follows_moves(selection)};
    struct code_verdict *verdicts = judge_frames(&judge, inlines);
    uint8_t *excluded = NEW(uint8_t, by_stack ? profile->stack_count : 0);
    uint64_t *focus = by_stack ? judge_stacks(profile, verdicts, excluded) : NULL;
    uint64_t wanted = matcher_focus_bits(matcher);
    bool of_wakers = matcher_stages(matcher) == STAGE_WAKER;
    frame_id *selves =
        !of_wakers && selection_judges_self_frames(selection) ? self_frames_of(selection) : NULL;
    for (size_t i = 0; i < profile->bucket_count; i++) {
        const struct bucket *bucket = &profile->buckets[i];
        if (of_wakers) {
            const struct wait_cause *cause =
                context_cause(profile, &profile->contexts[bucket->context]);
            if (!cause || cause->waker == NO_ID) {
                selection->bucket_kept[i] = false;
                continue;
            }
            bucket = &profile->buckets[cause->waker];
        }
        struct code_verdict verdict = verdicts[bucket->frame];
        if (selves)
            verdict.failed_kinds =
                failed_with_self(selection, &judge, bucket, verdict.failed_kinds, selves[i]);
        struct bucket whole = bucket_whole(profile, bucket);
        verdict.focus |= verdicts[whole.frame].focus;
        verdict.excluded |= verdicts[whole.frame].excluded;
        if (by_stack && whole.stack != NO_ID) {
            verdict.focus |= focus[whole.stack];
            verdict.excluded |= excluded[whole.stack];
        }
        selection->bucket_kept[i] &=
            !verdict.failed_kinds && !verdict.excluded && verdict.focus == wanted;
    }
    frame_judge_deinit(&judge);
    free(selves);
    free(focus);
    free(excluded);
    free(verdicts);
}

bool selection_judges_inlines(const struct selection *selection, unsigned stages)
{
    if (!(stages & (STAGES_OF_STACKS | STAGE_WAKER)) &&
        !selection->profile->options.inlines_stand_alone &&
        !selection_judges_self_frames(selection))
        return false;
    for (size_t i = 0; i < selection->profile->event_count; i++)
        if (selection_expands_inlines(selection, i))
            return true;
    return false;
}

static void drop_by_thread(struct selection *selection, const struct matcher *matcher)
{
    const struct profile *profile = selection->profile;
    uint8_t *contexts = NEW(uint8_t, profile->context_count);
    for (size_t i = 0; i < profile->context_count; i++)
        contexts[i] = judge_context(matcher, profile, &profile->contexts[i]);
    for (size_t i = 0; i < profile->bucket_count; i++)
        selection->bucket_kept[i] &= contexts[profile->buckets[i].context];
    free(contexts);
}

static bool apply_stages(struct selection *selection, unsigned stages, struct job *job)
{
    struct profile *profile = selection->profile;
    stages &= filters_stages(&selection->filters);
    if (!stages)
        return true;
    if (!selection->bucket_kept)
        selection->bucket_kept =
            memset(NEW(uint8_t, profile->bucket_count), true, profile->bucket_count);
    struct matcher *matcher =
        matcher_create(&selection->filters, stages, &(struct filter_scope){.profile = profile});
    bool inlines = stages != STAGE_THREAD && selection_judges_inlines(selection, stages);
    profile_lock(profile);
    bool ready = !inlines || profile_load_inlines(profile, job);
    if (stages == STAGE_THREAD)
        drop_by_thread(selection, matcher);
    else if (ready)
        drop_by_code(selection, matcher, stages != STAGE_LEAF, inlines);
    profile_unlock(profile);
    matcher_destroy(matcher);
    return ready;
}

/* Filters choose waits. The event `wakers` shows who ended the chosen ones. */
static void keep_wakers_of_kept(struct selection *selection)
{
    const struct profile *profile = selection->profile;
    for (size_t i = 0; selection->bucket_kept && i < profile->bucket_count; i++) {
        const struct wait_cause *cause =
            context_cause(profile, &profile->contexts[profile->buckets[i].context]);
        if (cause && cause->wait != NO_ID)
            selection->bucket_kept[i] = selection->bucket_kept[cause->wait];
    }
}

static bool is_named(const struct profile *profile, const struct bucket *bucket)
{
    return profile_function(profile, profile_frame(profile, bucket->frame)->function)->symbol;
}

bool selection_counts_sample(const struct selection *selection, sample_index sample)
{
    return (!selection->in_window || selection->in_window[sample]) &&
           (!filters_have(&selection->filters, FILTER_NAMED) ||
            is_named(selection->profile, sample_bucket(selection->profile, sample)));
}

static void add_up(struct selection *selection, const struct cost *window_costs)
{
    const struct profile *profile = selection->profile;
    bool only_named = filters_have(&selection->filters, FILTER_NAMED);
    selection->totals = NEW(struct cost, profile->input_count * profile->event_count);
    selection->kept_totals = NEW(struct cost, profile->input_count * profile->event_count);
    for (bucket_id i = 0; i < profile->bucket_count; i++) {
        const struct bucket *bucket = &profile->buckets[i];
        if (only_named && !is_named(profile, bucket))
            continue;
        const struct context *context = &profile->contexts[bucket->context];
        size_t slot = context->input * profile->event_count + context->event;
        cost_add(&selection->totals[slot], window_costs[i]);
        cost_add(&selection->kept_totals[slot], selection_bucket_cost(selection, i));
    }
    for (size_t slot = 0; slot < profile->input_count * profile->event_count; slot++) {
        size_t event = slot % profile->event_count;
        size_t whole = slot - event + profile->events[event].whole;
        if (whole != slot) {
            cost_add(&selection->totals[whole], selection->totals[slot]);
            cost_add(&selection->kept_totals[whole], selection->kept_totals[slot]);
        }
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
        .inlines_need_stacks = request->inlines_need_stacks,
        .max_stack = request->max_stack,
        .roots = request->roots,
        .serial = ++selections_made,
    };
    struct sample_pass pass = {profile, &selection->filters, request->sample_mask,
                               request->time_per_input, job};
    struct kept_samples window = keep_samples(&pass, STAGE_CPU | STAGE_WINDOW);
    struct kept_samples kept = window;
    if (filters_stages(&selection->filters) & STAGE_SAMPLE)
        kept = keep_samples(&pass, STAGES_OF_SAMPLES);
    selection->sample_kept = kept.mask;
    selection->sample_periods = kept.periods;
    selection->cuts_samples = kept.is_cut;
    selection->bucket_costs = kept.bucket_costs;

    bool whole = !job_cancelled(job) && apply_stages(selection, STAGE_THREAD, job) &&
                 apply_stages(selection, STAGE_LEAF | STAGE_FOCUS | STAGE_EXCLUDE, job) &&
                 apply_stages(selection, STAGE_WAKER, job);
    keep_wakers_of_kept(selection);
    if (whole)
        add_up(selection, window.bucket_costs);
    selection->in_window = window.mask;
    if (window.mask != kept.mask)
        kept_samples_deinit_costs(&window);
    if (!whole) {
        selection_destroy(selection);
        return NULL;
    }
    return selection;
}

void selection_destroy(struct selection *selection)
{
    if (!selection)
        return;
    if (selection->in_window != selection->sample_kept)
        free(selection->in_window);
    kept_samples_deinit(&(struct kept_samples){selection->sample_kept, selection->sample_periods,
                                               selection->bucket_costs, selection->cuts_samples});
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
            if (series_has_input(series, input) &&
                (series.event != NO_ID || profile->events[event].whole == event))
                cost_add(&sum, totals[input * profile->event_count + event]);
    return sum;
}
