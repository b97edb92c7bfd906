#include "model/filter/kept_samples.h"

#include "model/filter/matcher.h"
#include "model/profile/rates.h"
#include "model/profile/recall.h"
#include "model/waiting/measure.h"

enum { LOOK_AHEAD = 24, SAMPLES_PER_TASK = 1 << 16 };

struct sifting {
    const struct profile *profile;
    struct matcher **matchers; /* by input */
    size_t recorded_count;     /* the derived samples come after the others */
    bool reads_records, asks_each_wait;
    uint8_t *kept;
};

/* Adds the kept samples up, or takes the others from the totals, whichever are fewer. */
static struct cost *costs_of_kept(const struct profile *profile, const uint8_t *kept,
                                  const uint64_t *periods, bool has_derived)
{
    const struct samples *samples = &profile->samples;
    size_t kept_count = 0;
    for (size_t i = 0; i < samples->count; i += 64)
        kept_count += 64 * kept[i];
    bool adds = has_derived || kept_count < samples->count / 2;
    uint64_t sign = adds ? 1 : UINT64_MAX;
    struct cost *costs = NEW(struct cost, profile->bucket_count);
    if (!adds && profile->bucket_count)
        memcpy(costs, profile->bucket_costs, profile->bucket_count * sizeof *costs);
    const uint8_t *end = kept + samples->count;
    for (const uint8_t *at = kept; (at = memchr(at, adds, (size_t)(end - at)));) {
        for (; at < end && *at == adds; at++) {
            size_t i = (size_t)(at - kept);
            __builtin_prefetch(&costs[samples->bucket[MIN(i + LOOK_AHEAD, samples->count - 1)]]);
            cost_add(&costs[samples->bucket[i]],
                     (struct cost){sign * periods[i], sign * sample_cost(profile, i).samples});
        }
    }
    return costs;
}

static void mask_by_cpu(const struct sifting *sifting, const struct matcher *matcher, size_t first,
                        size_t end)
{
    const uint16_t *cpus = sifting->profile->samples.cpu;
    for (size_t i = first; i < end; i++)
        sifting->kept[i] &= cpus && cpus[i] != NO_CPU && matcher_keeps_cpu(matcher, cpus[i]);
}

static void ask_about_each(const struct sifting *sifting, const struct matcher *matcher,
                           size_t first, size_t end)
{
    const struct profile *profile = sifting->profile;
    struct full_sample full;
    struct recall recall;
    recall_init(&recall, profile);
    for (size_t i = first; i < end; i++) {
        if (!sifting->kept[i])
            continue;
        const struct context *context = sample_context(profile, i);
        struct sample_facts facts = {profile->samples.time[i], context->pid, context->tid, i,
                                     sifting->reads_records ? &full : NULL};
        if (facts.full)
            recall_sample(&recall, i, &full);
        sifting->kept[i] = i < sifting->recorded_count ? matcher_keeps_sample(matcher, &facts)
                                                       : matcher_keeps_wait(matcher, &facts);
    }
    recall_deinit(&recall);
}

/* These samples are of one input, and either all recorded or all derived. */
static void sift_run(const struct sifting *sifting, size_t first, size_t end)
{
    const struct profile *profile = sifting->profile;
    const struct matcher *matcher = sifting->matchers[sample_context(profile, first)->input];
    if (matcher_stages(matcher) & STAGE_CPU)
        mask_by_cpu(sifting, matcher, first, end);
    if (first < sifting->recorded_count
            ? !matcher_mask_points(matcher, profile->samples.time + first, end - first,
                                   sifting->kept + first)
            : sifting->asks_each_wait)
        ask_about_each(sifting, matcher, first, end);
}

static void sift(void *context, size_t task, unsigned worker UNUSED)
{
    const struct sifting *sifting = context;
    const struct profile *profile = sifting->profile;
    size_t last = MIN((task + 1) * SAMPLES_PER_TASK, profile->samples.count);
    for (size_t first = task * SAMPLES_PER_TASK, end; first < last; first = end) {
        size_t limit = first < sifting->recorded_count ? MIN(last, sifting->recorded_count) : last;
        end = profile->input_count > 1 ? first + 1 : limit;
        while (end < limit &&
               sample_context(profile, end)->input == sample_context(profile, first)->input)
            end++;
        sift_run(sifting, first, end);
    }
}

static struct filter_scope scope_of(const struct sample_pass *pass, size_t index)
{
    struct profile *profile = pass->profile;
    const struct input *input = profile->inputs[index];
    struct filter_scope scope = {
        {profile->first_time, profile->last_time}, input, profile, profile_waits(profile, index)};
    if (pass->time_per_input)
        scope.span = (struct time_range){input->first_time, input->last_time};
    return scope;
}

static size_t count_recorded(const struct profile *profile)
{
    size_t count = profile->samples.count;
    for (size_t input = 0; input < profile->input_count; input++) {
        const struct waits *waits = profile_waits(profile, input);
        count -= waits ? waits->row_count : 0;
    }
    return count;
}

struct period_list {
    uint64_t *next;
    double factor;
};

static void put_period(void *context, struct stretch stretch UNUSED, bucket_id bucket UNUSED,
                       uint64_t period)
{
    struct period_list *list = context;
    *list->next++ = list->factor == 1 ? period : (uint64_t)((double)period * list->factor);
}

/* The periods with those of the derived samples measured anew, or NULL if no filter cuts them. */
static uint64_t *cut_periods(const struct sifting *sifting)
{
    const struct profile *profile = sifting->profile;
    uint64_t *periods = NULL;
    for (size_t input = 0; input < profile->input_count; input++) {
        const struct waits *waits = profile_waits(profile, input);
        struct wait_cut cut = {0};
        if (waits && waits->row_count)
            matcher_cut_waits(sifting->matchers[input], &cut);
        if (!cut.has_origins && !cut.has_ranges)
            continue;
        periods = periods
                      ?: memcpy(NEW(uint64_t, profile->samples.count), profile->samples.period,
                                profile->samples.count * sizeof *periods);
        uint32_t event = sample_context(profile, waits->first_row)->event;
        waits_measure(
            waits, &cut, put_period,
            &(struct period_list){periods + waits->first_row, rate_factor(profile, input, event)});
        wait_cut_deinit(&cut);
    }
    return periods;
}

static bool some_filter_asks_each_wait(const struct filters *filters, unsigned stages)
{
    vec_each (filter, &filters->list)
        if (filter_classes[filter->kind].stage & stages & ~STAGE_CPU &&
            !filter_classes[filter->kind].cut_waits)
            return true;
    return false;
}

struct kept_samples keep_samples(const struct sample_pass *pass, unsigned stages)
{
    const struct profile *profile = pass->profile;
    const struct samples *samples = &profile->samples;
    size_t recorded_count = count_recorded(profile);
    stages &= filters_stages(pass->filters);
    if (!stages && !pass->mask && recorded_count == samples->count)
        return (struct kept_samples){NULL, samples->period, profile->bucket_costs};
    struct sifting sifting = {
        .profile = profile,
        .matchers = NEW(struct matcher *, profile->input_count),
        .recorded_count = recorded_count,
        .reads_records = stages & STAGE_SAMPLE && filters_needs(pass->filters) & NEEDS_RECORD,
        .asks_each_wait = some_filter_asks_each_wait(pass->filters, stages),
        .kept = memset(xreallocarray(NULL, samples->count, 1), true, samples->count),
    };
    for (size_t input = 0; input < profile->input_count; input++) {
        struct filter_scope scope = scope_of(pass, input);
        sifting.matchers[input] = matcher_create(pass->filters, stages, &scope);
    }
    uint64_t *cut = cut_periods(&sifting);
    const uint64_t *periods = cut ?: samples->period;
    for (size_t i = 0; pass->mask && i < recorded_count; i++)
        sifting.kept[i] = pass->mask[i] != 0;
    for (size_t i = recorded_count; i < samples->count; i++)
        sifting.kept[i] = periods[i] != 0;
    if (stages)
        job_parallel(pass->job, howmany(samples->count, SAMPLES_PER_TASK), sift, &sifting);
    for (size_t input = 0; input < profile->input_count; input++)
        matcher_destroy(sifting.matchers[input]);
    free(sifting.matchers);
    return (struct kept_samples){
        sifting.kept, periods,
        costs_of_kept(profile, sifting.kept, periods, recorded_count < samples->count),
        cut != NULL};
}

void kept_samples_deinit_costs(struct kept_samples *kept)
{
    if (kept->mask)
        free((void *)kept->bucket_costs);
    if (kept->is_cut)
        free((void *)kept->periods);
}

void kept_samples_deinit(struct kept_samples *kept)
{
    kept_samples_deinit_costs(kept);
    free(kept->mask);
}
