#include "model/filter/kept_samples.h"

#include "model/filter/matcher.h"
#include "model/profile/recall.h"

enum { LOOK_AHEAD = 24, SAMPLES_PER_TASK = 1 << 16 };

/* The samples of one input. */
struct sifting {
    const struct profile *profile;
    const struct matcher *matcher;
    size_t first, end;
    bool reads_records;
    uint8_t *kept;
    uint64_t *periods; /* NULL if all samples are points in time */
};

/* A derived event in nanoseconds, such as a wait, lasts for its period. Another tool's does not. */
static bool is_interval(const struct profile_event *event)
{
    return event->counts_nanoseconds && !event->recorded->attr.sample_type && !event->joins_by_unit;
}

/* Adds the kept samples up, or takes the others from the totals, whichever are fewer. */
static struct cost *costs_of_kept(const struct profile *profile, const uint8_t *kept,
                                  const uint64_t *periods)
{
    const struct samples *samples = &profile->samples;
    size_t kept_count = 0;
    for (size_t i = 0; i < samples->count; i += 64)
        kept_count += 64 * kept[i];
    bool adds = periods != samples->period || kept_count < samples->count / 2;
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

static void mask_by_cpu(const struct sifting *sifting, size_t first, size_t end)
{
    const uint16_t *cpus = sifting->profile->samples.cpu;
    for (size_t i = first; i < end; i++)
        sifting->kept[i] &=
            cpus && cpus[i] != NO_CPU && matcher_keeps_cpu(sifting->matcher, cpus[i]);
}

static void ask_about_each(const struct sifting *sifting, size_t first, size_t end)
{
    const struct profile *profile = sifting->profile;
    struct full_sample full;
    struct sample_facts facts = {.full = sifting->reads_records ? &full : NULL};
    struct recall recall;
    recall_init(&recall, profile);
    for (size_t i = first; i < end; i++) {
        if (!sifting->kept[i])
            continue;
        const struct context *context = sample_context(profile, i);
        facts.time = profile->samples.time[i];
        facts.period = profile->samples.period[i];
        facts.pid = context->pid;
        facts.tid = context->tid;
        facts.index = i;
        if (facts.full)
            recall_sample(&recall, i, &full);
        sample_facts_begin(&facts, is_interval(&profile->events[context->event]));
        sifting->kept[i] = matcher_keeps_sample(sifting->matcher, &facts);
        if (sifting->periods)
            sifting->periods[i] = sample_kept_period(&facts);
    }
    recall_deinit(&recall);
    sample_facts_deinit(&facts);
}

static void sift(void *context, size_t task, unsigned worker UNUSED)
{
    const struct sifting *sifting = context;
    size_t first = sifting->first + task * SAMPLES_PER_TASK;
    size_t end = MIN(first + SAMPLES_PER_TASK, sifting->end);
    if (matcher_stages(sifting->matcher) & STAGE_CPU)
        mask_by_cpu(sifting, first, end);
    if (sifting->periods ||
        !matcher_mask_points(sifting->matcher, sifting->profile->samples.time + first, end - first,
                             sifting->kept + first))
        ask_about_each(sifting, first, end);
}

static size_t end_of_input(const struct profile *profile, size_t input)
{
    size_t low = 0;
    for (size_t high = profile->samples.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sample_context(profile, middle)->input <= input)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct filter_scope scope_of(const struct sample_pass *pass, size_t index)
{
    struct profile *profile = pass->profile;
    const struct input *input = profile->inputs[index];
    struct filter_scope scope = {{profile->first_time, profile->last_time}, input, profile};
    if (pass->time_per_input)
        scope.span = (struct time_range){input->first_time, input->last_time};
    return scope;
}

static bool has_intervals(const struct profile *profile)
{
    for (size_t i = 0; i < profile->event_count; i++)
        if (is_interval(&profile->events[i]))
            return true;
    return false;
}

struct kept_samples keep_samples(const struct sample_pass *pass, unsigned stages)
{
    const struct profile *profile = pass->profile;
    const struct samples *samples = &profile->samples;
    stages &= filters_stages(pass->filters);
    if (!stages && !pass->mask)
        return (struct kept_samples){NULL, samples->period, profile->bucket_costs};
    struct sifting sifting = {
        .profile = profile,
        .reads_records = stages & STAGE_SAMPLE && filters_needs(pass->filters) & NEEDS_RECORD,
        .kept = memset(xreallocarray(NULL, samples->count, 1), true, samples->count),
        .periods =
            stages & ~STAGE_CPU && has_intervals(profile) ? NEW(uint64_t, samples->count) : NULL,
    };
    for (size_t i = 0; pass->mask && i < samples->count; i++)
        sifting.kept[i] = pass->mask[i] != 0;
    for (size_t input = 0; stages && input < profile->input_count; input++) {
        struct filter_scope scope = scope_of(pass, input);
        struct matcher *matcher = matcher_create(pass->filters, stages, &scope);
        sifting.matcher = matcher;
        sifting.first = sifting.end;
        sifting.end = end_of_input(profile, input);
        job_parallel(pass->job, howmany(sifting.end - sifting.first, SAMPLES_PER_TASK), sift,
                     &sifting);
        matcher_destroy(matcher);
    }
    const uint64_t *periods = sifting.periods ?: samples->period;
    return (struct kept_samples){sifting.kept, periods,
                                 costs_of_kept(profile, sifting.kept, periods),
                                 sifting.periods != NULL};
}

void kept_samples_deinit(struct kept_samples *kept)
{
    if (kept->mask)
        free((void *)kept->bucket_costs);
    if (kept->is_cut)
        free((void *)kept->periods);
    free(kept->mask);
}
