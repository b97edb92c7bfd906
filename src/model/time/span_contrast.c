#include "model/time/span_contrast.h"

#include "model/profile/function_order.h"
#include "model/stacks/sample_stack.h"
#include "model/waiting/measure.h"

static void add_period(void *periods, struct stretch stretch UNUSED, bucket_id bucket,
                       uint64_t period)
{
    ((uint64_t *)periods)[bucket] += period;
}

static int by_life_and_start(const void *left, const void *right)
{
    const struct life_window *a = left, *b = right;
    return COMPARE(a->life, b->life) ?: COMPARE(a->start, b->start);
}

/* Each bucket's time within CALLS, for the caller to free. */
static uint64_t *measure(const struct profile *profile, struct call_range calls)
{
    uint64_t *periods = NEW(uint64_t, profile->bucket_count);
    struct wait_cut cut = {.has_windows = true, .has_origins = true};
    for (size_t i = 0; i < calls.count; i++)
        vec_push(&cut.windows.list,
                 {calls.calls[i]->life, calls.calls[i]->start, calls.calls[i]->end});
    vec_sort(&cut.windows.list, by_life_and_start);
    waits_measure(profile_waits(profile, 0), &cut, add_period, periods);
    wait_cut_deinit(&cut);
    return periods;
}

static struct contrast_row *row_of(struct span_contrast *contrast, struct intern_table *keys,
                                   const struct selection *selection, const struct bucket *bucket)
{
    const struct profile *profile = selection->profile;
    const struct wait_cause *cause = context_cause(profile, &profile->contexts[bucket->context]);
    size_t count;
    frame_id *frames = selection_bucket_stack(selection, bucket, &count);
    const uint32_t key[] = {
        profile_frame(profile, *frames)->function,
        cause->call == NO_ID ? NO_ID : profile_frame(profile, cause->call)->function, cause->state};
    free(frames);
    uint32_t id = intern(keys, key, sizeof key);
    return id < contrast->rows.count ? &contrast->rows.items[id]
                                     : vec_push(&contrast->rows, {key[0], key[1], key[2]});
}

static void add_kind(struct span_contrast *contrast, struct intern_table *keys,
                     const struct selection *selection, enum call_kind kind)
{
    const struct profile *profile = selection->profile;
    if (!contrast->calls[kind].count)
        return;
    uint64_t *periods = measure(profile, contrast->calls[kind]);
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        const struct bucket *bucket = &profile->buckets[id];
        if (periods[id] && (!selection->bucket_kept || selection->bucket_kept[id]) &&
            !strcmp(profile->events[profile->contexts[bucket->context].event].name,
                    wait_event_names[WAIT_WALL]))
            row_of(contrast, keys, selection, bucket)->per_call[kind] += periods[id];
    }
    vec_each (row, &contrast->rows) {
        row->per_call[kind] = howmany(row->per_call[kind], contrast->calls[kind].count);
        contrast->per_call[kind] += row->per_call[kind];
    }
    free(periods);
}

static uint64_t excess_of(const struct contrast_row *row)
{
    return row->per_call[CALLS_SLOW] - MIN(row->per_call[CALLS_SLOW], row->per_call[CALLS_TYPICAL]);
}

static int by_excess(const void *left, const void *right, void *profile)
{
    const struct contrast_row *a = left, *b = right;
    return COMPARE(excess_of(b), excess_of(a)) ?: COMPARE(b->per_call[CALLS_TYPICAL], a->per_call[CALLS_TYPICAL])
           ?: function_order(profile, a->function, b->function) ?: COMPARE(a->state, b->state)
           ?: (a->call == NO_ID || b->call == NO_ID ? COMPARE(a->call, b->call) : function_order(profile, a->call, b->call));
}

void span_contrast_init(struct span_contrast *contrast, const struct selection *selection,
                        const struct span_group *group, struct job *job)
{
    uint64_t median = calls_percentile(group->all, 50);
    *contrast = (struct span_contrast){{group->chosen, calls_between(group->all, 0, median)}};
    if (!filters_have(&selection->filters, FILTER_SLOWER) &&
        !filters_have(&selection->filters, FILTER_UP_TO))
        contrast->calls[CALLS_SLOW] = calls_between(
            group->all, MAX(calls_percentile(group->all, 99), median + 1), UINT64_MAX);
    if (!profile_waits(selection->profile, 0)->has_event[WAIT_WALL])
        return;
    struct intern_table keys = {0};
    job_begin_stage(job, "Comparing calls", 0);
    for (enum call_kind kind = 0; kind < CALL_KINDS && !job_cancelled(job); kind++)
        add_kind(contrast, &keys, selection, kind);
    intern_deinit(&keys);
    if (contrast->rows.count)
        qsort_r(contrast->rows.items, contrast->rows.count, sizeof *contrast->rows.items, by_excess,
                selection->profile);
}

void span_contrast_deinit(struct span_contrast *contrast)
{
    vec_deinit(&contrast->rows);
}
