#include "model/rows/cpu_time.h"

#include "model/filter/filtered_times.h"
#include "model/waiting/waits.h"

static struct cost idle_cost(const struct selection *selection, struct series series)
{
    const struct profile *profile = selection->profile;
    struct cost sum = {0, 0};
    bool has_idle = false;
    for (context_id i = 0; i < profile->context_count; i++)
        has_idle |= !profile->contexts[i].tid;
    for (bucket_id i = 0; has_idle && i < profile->bucket_count; i++) {
        const struct bucket *bucket = &profile->buckets[i];
        const struct context *context = &profile->contexts[bucket->context];
        if (!context->tid && series_has(series, context) &&
            profile_frame(profile, bucket->frame)->cpumode == CPUMODE_KERNEL)
            cost_add(&sum, selection_bucket_cost(selection, i));
    }
    return sum;
}

/* How many samples a busy CPU gives in a second, or 0. */
static uint64_t rate_of_cycles(const struct event *event)
{
    bool is_cycles =
        event->attr.type == EVENT_TYPE_HARDWARE && (uint32_t)event->attr.config == HARDWARE_CYCLES;
    return is_cycles && event_flag(event, ATTR_FREQ) ? event->attr.sample_period : 0;
}

static bool has_gaps(const struct filters *filters, struct time_range whole)
{
    bool found = false;
    vec_each (filter, &filters->list) {
        struct time_ranges ranges = {0};
        struct error ignored;
        found |= filter->kind == FILTER_TIME &&
                 time_ranges_init(&ranges, filter->value, whole, &ignored) && ranges.list.count > 1;
        time_ranges_deinit(&ranges);
    }
    return found;
}

static uint64_t elapsed_time(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct time_range whole = {profile->first_time, profile->last_time};
    struct time_range kept = filtered_times(&selection->filters, profile);
    uint64_t first = MAX(kept.first, whole.first), last = MIN(kept.last, whole.last);
    return first < last && profile->input_count == 1 && !has_gaps(&selection->filters, whole)
               ? last - first
               : 0;
}

static struct cpu_time time_of_waits(const struct selection *selection, struct series series)
{
    const struct profile *profile = selection->profile;
    struct cpu_time time = {.elapsed = elapsed_time(selection)};
    struct intern_table threads = {0};
    uint64_t running = 0;
    for (bucket_id i = 0; i < profile->bucket_count; i++) {
        const struct context *context = &profile->contexts[profile->buckets[i].context];
        uint64_t period = selection_bucket_cost(selection, i).period;
        if (!period || !series_has(series, context))
            continue;
        intern_u64(&threads, (uint32_t)context->tid);
        running += context_state(profile, context) == STATE_RUNNING ? period : 0;
    }
    time.threads = threads.count;
    time.cpus = time.elapsed ? (double)running / (double)time.elapsed : 0;
    intern_deinit(&threads);
    return time;
}

struct cpu_time cpu_time_of(const struct selection *selection, struct series series)
{
    const struct profile_event *event = &selection->profile->events[series.event];
    if (event->is_derived)
        return time_of_waits(selection, series);
    uint64_t rate = rate_of_cycles(event->recorded);
    bool is_clock = event->counts_nanoseconds &&
                    (event_is_clock(event->recorded) || !strcmp(event->name, "cpu"));
    struct cpu_time time = {.elapsed = elapsed_time(selection), .is_estimate = rate};
    if ((!rate && !is_clock) || selection->profile->options.period_from_weight)
        return time;
    struct cost cost =
        cost_minus(selection_total(selection, series, true), idle_cost(selection, series));
    time.busy = rate ? (uint64_t)((double)cost.samples * 1e9 / (double)rate) : cost.period;
    /* The first sample stands for the time before it. */
    if (time.elapsed && cost.samples)
        time.cpus =
            (double)time.busy / ((double)time.elapsed + (double)time.busy / (double)cost.samples);
    return time;
}
