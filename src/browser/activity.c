#include "browser/activity.h"

#include "browser/threads.h"

uint64_t profile_span(const struct profile *profile)
{
    uint64_t span = profile->last_time - profile->first_time;
    return span ? MIN(span, (uint64_t)INT64_MAX / 2) + 1 : 0;
}

static void add_lane(struct activity *activity, char *label)
{
    vec_push(&activity->lanes, {label, NEW(uint64_t, activity->request.bin_count)});
}

/* The lane of each context, or NO_ID. */
static uint32_t *add_thread_lanes(struct activity *activity, const struct selection *selection,
                                  struct series series)
{
    const struct profile *profile = selection->profile;
    thread_costs threads = thread_costs_of(selection, series, NULL);
    struct intern_table tids = {0};
    for (size_t i = 0; i < MIN(threads.count, MAX_LANES); i++) {
        const struct thread_cost *thread = &threads.items[i];
        intern_u64(&tids, (uint32_t)thread->tid);
        add_lane(activity, xasprintf("%s %d", profile_string(profile, thread->comm), thread->tid));
    }
    activity->lanes_left_out = threads.count - activity->lanes.count;
    uint32_t *lanes = NEW(uint32_t, profile->context_count + 1);
    for (context_id id = 0; id < profile->context_count; id++)
        lanes[id] = intern_find_u64(&tids, (uint32_t)profile->contexts[id].tid);
    intern_deinit(&tids);
    vec_deinit(&threads);
    return lanes;
}

/* The lane of each CPU, or NO_ID. */
static uint32_t *add_cpu_lanes(struct activity *activity, const struct samples *samples)
{
    uint32_t *lanes = NEW(uint32_t, NO_CPU + 1);
    for (size_t i = 0; i < samples->count; i++)
        lanes[samples->cpu[i]] = true;
    for (uint32_t cpu = 0; cpu <= NO_CPU; cpu++) {
        bool is_used = lanes[cpu] && cpu != NO_CPU;
        lanes[cpu] = is_used && activity->lanes.count < MAX_LANES ? activity->lanes.count : NO_ID;
        if (lanes[cpu] != NO_ID)
            add_lane(activity, xasprintf("CPU %u", cpu));
        else
            activity->lanes_left_out += is_used;
    }
    return lanes;
}

void activity_init(struct activity *activity, const struct selection *selection,
                   struct series series, const struct activity_request *request, struct job *job)
{
    const struct profile *profile = selection->profile;
    const struct samples *samples = &profile->samples;
    *activity = (struct activity){.request = *request,
                                  .all = NEW(uint64_t, request->bin_count),
                                  .of_function = NEW(uint64_t, request->bin_count)};
    uint8_t *selected = matching_buckets(selection, series, &(struct sample_match){0}, job);
    uint8_t *through = NULL;
    if (request->function != NO_ID)
        through = matching_buckets(
            selection, series, &(struct sample_match){.path = &request->function, .path_length = 1},
            job);
    bool by_cpu = request->lanes == LANES_CPUS && samples->cpu;
    uint32_t *lanes = NULL;
    if (request->lanes != LANES_NONE)
        lanes = by_cpu ? add_cpu_lanes(activity, samples)
                       : add_thread_lanes(activity, selection, series);

    double scale = request->bin_count / (double)MAX(profile_span(profile), 1);
    for (sample_index i = 0; selected && i < samples->count; i++) {
        bucket_id bucket = samples->bucket[i];
        if (!selected[bucket] || (selection->sample_kept && !selection->sample_kept[i]))
            continue;
        double place = (double)(samples->time[i] - profile->first_time) * scale;
        int bin = (int)MIN(place, request->bin_count - 1);
        activity->all[bin] += samples->period[i];
        if (through && through[bucket])
            activity->of_function[bin] += samples->period[i];
        uint32_t lane =
            lanes ? lanes[by_cpu ? samples->cpu[i] : profile->buckets[bucket].context] : NO_ID;
        if (lane != NO_ID)
            activity->lanes.items[lane].bins[bin] += samples->period[i];
    }
    free(lanes);
    free(through);
    free(selected);
}

void activity_deinit(struct activity *activity)
{
    vec_each (lane, &activity->lanes) {
        free(lane->label);
        free(lane->bins);
    }
    vec_deinit(&activity->lanes);
    free(activity->all);
    free(activity->of_function);
    *activity = (struct activity){0};
}

void activity_peak(const uint64_t *bins, int count, int *first, int *end)
{
    double mean = 0;
    double highest = 0;
    for (int i = 0; i < count; i++) {
        mean += (double)bins[i] / count;
        highest = MAX(highest, (double)bins[i]);
    }
    /* Halfway to the top, so that a long, low rise does not swallow a short, high one. */
    double level = (mean + highest) / 2;
    double best = 0;
    double sum = 0;
    *first = 0;
    *end = count;
    for (int i = 0, start = 0; i < count; i++) {
        if (sum <= 0) {
            sum = 0;
            start = i;
        }
        sum += (double)bins[i] - level;
        if (sum > best) {
            best = sum;
            *first = start;
            *end = i + 1;
        }
    }
}
