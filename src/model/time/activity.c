#include "model/time/activity.h"

#include "model/rows/sample_list.h"
#include "model/rows/thread_costs.h"
#include "model/time/chronicle.h"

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

/* What a bucket's samples count for, in two bytes, so that a pass over all samples stays in cache.
 */
enum { MARK_LANE = 0x3ff, MARK_SELECTED = 1 << 10, MARK_FUNCTION = 1 << 11 };
_Static_assert((int)MAX_LANES < MARK_LANE, "a lane must fit its mark");

/* A worker's bins are rows: these, and then one for each lane. */
enum { ROW_ALL, ROW_FUNCTION, ROW_FIRST_LANE };
enum { SAMPLES_PER_TASK = 1 << 18, SAMPLES_PER_RUN = 128 };
/* The closed strip is seven steps high: this many samples draw it as well as all would. */
enum { ENOUGH_SAMPLES = 1 << 19 };

struct binning {
    const struct selection *selection;
    const uint16_t *marks;
    const uint32_t *cpu_lanes; /* NULL unless the lanes are CPUs */
    size_t bin_count, row_count;
    size_t stride; /* one run of samples in this many is counted */
    uint64_t *rows[MAX_WORKERS];
};

static uint16_t *mark_buckets(const struct selection *selection, struct series series,
                              function_id function, const uint32_t *context_lanes, struct job *job)
{
    const struct profile *profile = selection->profile;
    uint8_t *through = NULL;
    if (function != NO_ID)
        through = matching_buckets(
            selection, series, &(struct sample_match){.path = &function, .path_length = 1}, job);
    uint16_t *marks = NEW(uint16_t, profile->bucket_count + 1);
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        context_id context = profile->buckets[id].context;
        if ((!selection->bucket_kept || selection->bucket_kept[id]) &&
            series_has(series, &profile->contexts[context]))
            marks[id] = MARK_SELECTED | (through && through[id] ? MARK_FUNCTION : 0) |
                        (context_lanes ? context_lanes[context] & MARK_LANE : MARK_LANE);
    }
    free(through);
    return marks;
}

/* Neighbours mostly share a bin, so their sums stay in registers until the bin changes. */
static void bin_run(const struct binning *binning, uint64_t *rows, size_t first, size_t end)
{
    const struct profile *profile = binning->selection->profile;
    const struct samples samples = profile->samples;
    const uint8_t *kept = binning->selection->sample_kept;
    const uint64_t *periods = binning->selection->sample_periods;
    const uint16_t *marks = binning->marks;
    const uint32_t *cpu_lanes = binning->cpu_lanes;
    const size_t bins = binning->bin_count;
    const bool has_lanes = binning->row_count > ROW_FIRST_LANE;
    const uint64_t bin_length = profile_span(profile) / bins + 1;
    for (size_t i = first; i < end;) {
        if (samples.time[i] < profile->first_time) {
            i++; /* it has no time, as a total of --off-cpu */
            continue;
        }
        uint64_t bin = (samples.time[i] - profile->first_time) / bin_length;
        uint64_t start = profile->first_time + bin * bin_length;
        uint64_t *column = rows + MIN(bin, bins - 1);
        uint64_t all = 0;
        uint64_t of_function = 0;
        for (; i < end && samples.time[i] - start < bin_length; i++) {
            unsigned mark = marks[samples.bucket[i]];
            uint64_t period = periods[i] * (!kept || kept[i]) * !!(mark & MARK_SELECTED);
            all += period;
            of_function += period * !!(mark & MARK_FUNCTION);
            if (!has_lanes)
                continue;
            uint32_t lane = (cpu_lanes ? cpu_lanes[samples.cpu[i]] : mark) & MARK_LANE;
            if (lane != MARK_LANE)
                column[(ROW_FIRST_LANE + lane) * bins] += period;
        }
        column[ROW_ALL * bins] += all;
        column[ROW_FUNCTION * bins] += of_function;
    }
}

static uint64_t *rows_of(struct binning *binning, unsigned worker)
{
    if (!binning->rows[worker])
        binning->rows[worker] = NEW(uint64_t, binning->row_count * binning->bin_count);
    return binning->rows[worker];
}

static void bin_samples(void *context, size_t task, unsigned worker)
{
    struct binning *binning = context;
    size_t end = MIN((task + 1) * SAMPLES_PER_TASK, binning->selection->profile->samples.count);
    for (size_t at = task * SAMPLES_PER_TASK; at < end; at += SAMPLES_PER_RUN)
        if (at / SAMPLES_PER_RUN % binning->stride == 0)
            bin_run(binning, rows_of(binning, worker), at, MIN(at + SAMPLES_PER_RUN, end));
}

/* A wait counts in every bin that it lasts through. */
static void bin_piece(void *context, const struct piece *piece)
{
    struct binning *binning = context;
    const struct profile *profile = binning->selection->profile;
    size_t bins = binning->bin_count;
    struct columns columns = {{profile->first_time, profile->last_time}, (int)bins};
    unsigned mark = binning->marks[piece->bucket];
    uint32_t lane = (binning->cpu_lanes ? binning->cpu_lanes[piece->cpu] : mark) & MARK_LANE;
    int last = column_at(columns, piece->when.end - 1);
    for (int bin = column_at(columns, piece->when.start); mark & MARK_SELECTED && bin <= last;
         bin++) {
        uint64_t *column = rows_of(binning, piece->worker) + bin;
        uint64_t time = column_overlap(columns, bin, piece->when);
        column[ROW_ALL * bins] += time;
        column[ROW_FUNCTION * bins] += mark & MARK_FUNCTION ? time : 0;
        if (lane != MARK_LANE)
            column[(ROW_FIRST_LANE + lane) * bins] += time;
    }
}

static void bin_waits(struct binning *binning, struct series series, struct job *job)
{
    struct chronicle chronicle;
    chronicle_init(&chronicle, binning->selection, series);
    if (!strcmp(binning->selection->profile->events[series.event].name,
                wait_event_names[WAIT_WAKERS]))
        chronicle.event = WAIT_WAKERS;
    chronicle_visit(&chronicle, bin_piece, binning, job);
    chronicle_deinit(&chronicle);
}

static void add_rows(struct activity *activity, const uint64_t *rows, size_t row_count)
{
    size_t bins = activity->request.bin_count;
    for (size_t row = 0; row < row_count; row++) {
        uint64_t *sums = row == ROW_ALL        ? activity->all
                         : row == ROW_FUNCTION ? activity->of_function
                                               : activity->lanes.items[row - ROW_FIRST_LANE].bins;
        for (size_t bin = 0; bin < bins; bin++)
            sums[bin] += rows[row * bins + bin];
    }
}

void activity_init(struct activity *activity, const struct selection *selection,
                   struct series series, const struct activity_request *request, struct job *job)
{
    const struct samples *samples = &selection->profile->samples;
    *activity = (struct activity){.request = *request,
                                  .all = NEW(uint64_t, request->bin_count),
                                  .of_function = NEW(uint64_t, request->bin_count)};
    bool by_cpu = request->lanes == LANES_CPUS && samples->cpu;
    uint32_t *lanes = NULL;
    if (request->lanes != LANES_NONE)
        lanes = by_cpu ? add_cpu_lanes(activity, samples)
                       : add_thread_lanes(activity, selection, series);
    uint16_t *marks =
        mark_buckets(selection, series, request->function, by_cpu ? NULL : lanes, job);
    struct binning binning = {.selection = selection,
                              .marks = marks,
                              .cpu_lanes = by_cpu ? lanes : NULL,
                              .bin_count = request->bin_count,
                              .row_count = ROW_FIRST_LANE + activity->lanes.count};
    uint64_t selected = selection_total(selection, series, true).samples;
    binning.stride = request->lanes == LANES_NONE ? MAX(selected / ENOUGH_SAMPLES, 1) : 1;
    if (selection->profile->events[series.event].is_derived &&
        profile_has_chronicle(selection->profile))
        bin_waits(&binning, series, job);
    else
        job_parallel(job, howmany(samples->count, SAMPLES_PER_TASK), bin_samples, &binning);
    for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
        if (binning.rows[worker])
            add_rows(activity, binning.rows[worker], binning.row_count);
        free(binning.rows[worker]);
    }
    free(marks);
    free(lanes);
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
