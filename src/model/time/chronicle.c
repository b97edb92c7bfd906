#include "model/time/chronicle.h"

#include "base/cache_lines.h"
#include "model/filter/filtered_times.h"
#include "model/waiting/critical_path.h"

enum { SAMPLES_PER_TASK = 1 << 17, LOOK_AHEAD = 24 };

bool profile_has_chronicle(const struct profile *profile)
{
    return profile->input_count == 1 && profile_waits(profile, 0) &&
           profile->last_time > profile->first_time;
}

static void add_life(struct chronicle *chronicle, struct life life)
{
    uint32_t id = intern_u64(&chronicle->tids, (uint32_t)life.tid);
    if (id == chronicle->latest_of_tid.count)
        vec_push(&chronicle->latest_of_tid, NO_ID);
    vec_push(&chronicle->earlier_of_life, chronicle->latest_of_tid.items[id]);
    chronicle->latest_of_tid.items[id] = (uint32_t)chronicle->lives.count;
    vec_push(&chronicle->lives, life);
}

uint32_t chronicle_life_at(const struct chronicle *chronicle, int32_t tid, uint64_t time)
{
    uint32_t id = intern_find_u64(&chronicle->tids, (uint32_t)tid);
    uint32_t life = id == NO_ID ? NO_ID : chronicle->latest_of_tid.items[id];
    while (life != NO_ID && chronicle->lives.items[life].start > time &&
           chronicle->earlier_of_life.items[life] != NO_ID)
        life = chronicle->earlier_of_life.items[life];
    return life;
}

static void add_lives(struct chronicle *chronicle)
{
    const struct profile *profile = chronicle->selection->profile;
    vec_each (life, &chronicle->waits->lives)
        add_life(chronicle, *life);
    for (context_id id = 0; !chronicle->has_states && id < profile->context_count; id++) {
        const struct context *context = &profile->contexts[id];
        if (chronicle_life_at(chronicle, context->tid, UINT64_MAX) == NO_ID)
            add_life(chronicle, (struct life){context->pid, context->tid, NO_ID, context->comm,
                                              profile->first_time, profile->last_time});
    }
}

void chronicle_init(struct chronicle *chronicle, const struct selection *selection,
                    struct series series)
{
    struct profile *profile = selection->profile;
    const struct waits *waits = profile_waits(profile, 0);
    struct time_range whole = {profile->first_time, profile->last_time};
    struct time_range kept = filtered_times(&selection->filters, profile);
    uint64_t start = MIN(MAX(kept.first, whole.first), whole.last - 1);
    *chronicle = (struct chronicle){
        .selection = selection,
        .series = series,
        .waits = waits,
        .has_states = waits->has_event[WAIT_WALL],
        .axis = {start, MAX(MIN(kept.last, whole.last), start + 1)},
        .matcher =
            matcher_create(&selection->filters, STAGE_CPU | STAGE_WINDOW,
                           &(struct filter_scope){whole, profile->inputs[0], profile, waits}),
    };
    for (enum wait_event event = WAIT_WALL; event <= WAIT_PATH; event++)
        if (waits->has_event[event] &&
            !strcmp(profile->events[series.event].name, wait_event_names[event]))
            chronicle->event = event;
    matcher_cut_waits(chronicle->matcher, &chronicle->cut);
    cut_to_ranges(&chronicle->cut, &(struct time_range){start, chronicle->axis.end}, 1);
    add_lives(chronicle);
}

void chronicle_deinit(struct chronicle *chronicle)
{
    if (chronicle->matcher)
        matcher_destroy(chronicle->matcher);
    wait_cut_deinit(&chronicle->cut);
    intern_deinit(&chronicle->tids);
    vec_deinit(&chronicle->lives);
    vec_deinit(&chronicle->latest_of_tid);
    vec_deinit(&chronicle->earlier_of_life);
    *chronicle = (struct chronicle){0};
}

struct visit {
    const struct chronicle *chronicle;
    enum wait_event event;
    piece_visitor *visitor;
    void *context;
    size_t first_tick, end_tick; /* of the life in hand: those that may stand for its running */
};

/* Its bucket is selected. */
static inline void give_within_times(const struct visit *visit, struct piece *piece)
{
    uint64_t start = piece->when.start, end = piece->when.end;
    vec_each (range, &visit->chronicle->cut.ranges) {
        piece->when = (struct interval){MAX(start, range->first), MIN(end, range->last)};
        if (piece->when.start < piece->when.end)
            visit->visitor(visit->context, piece);
    }
}

static void give(const struct visit *visit, struct piece piece)
{
    const uint8_t *kept = visit->chronicle->selection->bucket_kept;
    if (piece.bucket != NO_ID && (!kept || kept[piece.bucket]))
        give_within_times(visit, &piece);
}

static bucket_id bucket_at(const struct visit *visit, uint32_t site)
{
    return site == NO_ID ? NO_ID : visit->chronicle->waits->sites.items[site].buckets[visit->event];
}

static void choose_ticks(struct visit *visit, struct life_window window)
{
    const struct life *life = &visit->chronicle->lives.items[window.life];
    struct interval axis = visit->chronicle->axis;
    visit->first_tick =
        stretches_before(life->ticks.items, life->ticks.count, MAX(window.start, axis.start));
    visit->end_tick =
        stretches_before(life->ticks.items, life->ticks.count, MIN(window.end, axis.end) + 1);
}

/* Each moment of a run takes the stack of the nearest clock sample. */
static void give_run(const struct visit *visit, uint32_t index, struct interval when, uint16_t cpu)
{
    const struct life *life = &visit->chronicle->lives.items[index];
    const struct stretch *ticks = life->ticks.items;
    if (visit->first_tick >= visit->end_tick) {
        give(visit,
             (struct piece){when, index, bucket_at(visit, life->unsampled), STATE_RUNNING, cpu});
        return;
    }
    size_t tick =
        MAX(stretches_before(ticks, visit->end_tick, when.start), visit->first_tick + 1) - 1;
    for (; when.start < when.end; tick++) {
        uint64_t end = when.end;
        if (tick + 1 < visit->end_tick)
            end = MIN(end, ticks[tick].start + (ticks[tick + 1].start - ticks[tick].start) / 2);
        give(visit,
             (struct piece){
                 {when.start, end}, index, bucket_at(visit, ticks[tick].site), STATE_RUNNING, cpu});
        when.start = MAX(when.start, end);
    }
}

static void give_stretch(const struct visit *visit, uint32_t life, size_t index,
                         struct interval when)
{
    const struct chronicle *chronicle = visit->chronicle;
    struct stretch stretch = chronicle->lives.items[life].stretches.items[index];
    if (matcher_stages(chronicle->matcher) & STAGE_CPU &&
        (stretch.cpu == NO_CPU || !matcher_keeps_cpu(chronicle->matcher, stretch.cpu)))
        return;
    if (stretch.state == STATE_RUNNING)
        give_run(visit, life, when, stretch.cpu);
    else
        give(visit, (struct piece){when, life, bucket_at(visit, stretch.site), stretch.state,
                                   stretch.cpu});
}

static void give_window(struct visit *visit, struct life_window window)
{
    const struct life *life = &visit->chronicle->lives.items[window.life];
    const struct stretch *stretches = life->stretches.items;
    uint64_t start = MAX(window.start, visit->chronicle->axis.start);
    uint64_t end = MIN(window.end, visit->chronicle->axis.end);
    size_t first = stretches_before(stretches, life->stretches.count, start);
    choose_ticks(visit, window);
    for (size_t i = first - !!first; i < life->stretches.count && stretches[i].start < end; i++)
        give_stretch(
            visit, window.life, i,
            (struct interval){MAX(stretches[i].start, start), MIN(stretch_end(life, i), end)});
}

static struct life_window whole_life(const struct chronicle *chronicle, uint32_t life)
{
    return (struct life_window){life, chronicle->lives.items[life].start,
                                chronicle->lives.items[life].end};
}

struct path_visit {
    struct visit visit;
    struct life_window origin;
};

static void give_path_piece(void *context, uint32_t life, size_t stretch, uint64_t start,
                            uint64_t end)
{
    struct path_visit *path = context;
    if (end <= path->visit.chronicle->axis.start || start >= path->visit.chronicle->axis.end)
        return;
    choose_ticks(&path->visit, (struct life_window){life, path->origin.start, path->origin.end});
    give_stretch(&path->visit, life, stretch, (struct interval){start, end});
}

void chronicle_visit_path(const struct chronicle *chronicle, piece_visitor *visit, void *context)
{
    const struct waits *waits = chronicle->waits;
    struct path_visit path = {{chronicle, WAIT_PATH, visit, context}};
    if (!waits->has_event[WAIT_PATH])
        return;
    vec_each (origin, &chronicle->cut.origins.list) {
        path.origin = *origin;
        critical_path_walk(waits, path.origin, give_path_piece, &path);
    }
    if (!chronicle->cut.has_origins && waits->first_life != NO_ID) {
        path.origin = whole_life(chronicle, waits->first_life);
        critical_path_walk(waits, path.origin, give_path_piece, &path);
    }
}

/* What all samples of a context share. */
struct context_facts {
    bool has_one_life;
    uint8_t state; /* enum wait_state */
    uint32_t life;
};

struct sample_visit {
    struct visit visit;
    uint64_t length; /* the time that a sample stands for, or 0 if that is its period */
    struct context_facts *contexts;
    context_id
        *context_of_bucket; /* NO_ID unless selected; it stays in cache, unlike the buckets */
};

static void give_some_samples(void *context, size_t task, unsigned worker)
{
    const struct sample_visit *all = context;
    const struct chronicle *chronicle = all->visit.chronicle;
    const struct profile *profile = chronicle->selection->profile;
    const struct samples samples = profile->samples;
    const uint8_t *kept = chronicle->selection->sample_kept;
    bool is_derived = profile->events[chronicle->series.event].is_derived;
    size_t end = MIN((task + 1) * SAMPLES_PER_TASK, samples.count);
    for (size_t i = task * SAMPLES_PER_TASK; i < end; i++) {
        uint64_t time = samples.time[i];
        if ((kept && !kept[i]) || time < profile->first_time)
            continue;
        prefetch(&all->context_of_bucket[samples.bucket[MIN(i + LOOK_AHEAD, end - 1)]]);
        context_id id = all->context_of_bucket[samples.bucket[i]];
        if (id == NO_ID)
            continue;
        const struct context_facts *facts = &all->contexts[id];
        uint64_t length = all->length ?: MAX(samples.period[i], 1);
        /* A wait is timed by its start, and a sample by its end; but the first must be seen. */
        uint64_t start = is_derived ? time : MAX(time - MIN(time, length), profile->first_time);
        uint32_t life = facts->has_one_life
                            ? facts->life
                            : chronicle_life_at(chronicle, profile->contexts[id].tid, time);
        give_within_times(&all->visit,
                          &(struct piece){{start, start + MIN(length, UINT64_MAX - start)},
                                          life,
                                          samples.bucket[i],
                                          facts->state,
                                          samples.cpu ? samples.cpu[i] : NO_CPU,
                                          (uint16_t)worker});
    }
}

static void give_samples(const struct visit *visit, struct job *job)
{
    const struct chronicle *chronicle = visit->chronicle;
    const struct profile *profile = chronicle->selection->profile;
    const struct profile_event *event = &profile->events[chronicle->series.event];
    uint64_t rate =
        event_flag(event->recorded, ATTR_FREQ) ? event->recorded->attr.sample_period : 0;
    struct sample_visit all = {
        *visit, event->counts_nanoseconds ? 0 : MAX(rate ? 1000000000 / rate : 0, 1),
        NEW(struct context_facts, profile->context_count), NEW(context_id, profile->bucket_count)};
    const uint8_t *kept = chronicle->selection->bucket_kept;
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        context_id context = profile->buckets[id].context;
        bool counts =
            (!kept || kept[id]) && series_has(chronicle->series, &profile->contexts[context]);
        all.context_of_bucket[id] = counts ? context : NO_ID;
    }
    for (context_id id = 0; id < profile->context_count; id++) {
        const struct context *context = &profile->contexts[id];
        uint32_t life = chronicle_life_at(chronicle, context->tid, UINT64_MAX);
        all.contexts[id] = (struct context_facts){chronicle->earlier_of_life.items[life] == NO_ID,
                                                  context_state(profile, context), life};
    }
    job_parallel(job, howmany(profile->samples.count, SAMPLES_PER_TASK), give_some_samples, &all);
    free(all.context_of_bucket);
    free(all.contexts);
}

void chronicle_visit(const struct chronicle *chronicle, piece_visitor *visitor, void *context,
                     struct job *job)
{
    struct visit visit = {chronicle, chronicle->event, visitor, context};
    if (!chronicle->has_states) {
        give_samples(&visit, job);
    } else if (chronicle->event == WAIT_PATH) {
        chronicle_visit_path(chronicle, visitor, context);
    } else if (chronicle->cut.has_windows) {
        vec_each (window, &chronicle->cut.windows.list)
            give_window(&visit, *window);
    } else {
        for (uint32_t life = 0; life < chronicle->lives.count && !job_cancelled(job); life++)
            give_window(&visit, whole_life(chronicle, life));
    }
}

uint64_t time_in_all_states(const uint64_t in[WAIT_STATES])
{
    uint64_t sum = 0;
    for (int state = 0; state < WAIT_STATES; state++)
        sum += in[state];
    return sum;
}

uint64_t column_start(struct columns columns, int column)
{
    uint64_t length = columns.axis.end - columns.axis.start, count = (uint64_t)columns.count;
    return columns.axis.start + length / count * (uint64_t)column +
           length % count * (uint64_t)column / count;
}

int column_at(struct columns columns, uint64_t time)
{
    if (time < columns.axis.start || time >= columns.axis.end)
        return time < columns.axis.start ? 0 : columns.count - 1;
    double share =
        (double)(time - columns.axis.start) / (double)(columns.axis.end - columns.axis.start);
    int column = MIN((int)(share * columns.count), columns.count - 1);
    while (column_start(columns, column) > time)
        column--;
    while (column_start(columns, column + 1) <= time)
        column++;
    return column;
}

uint64_t column_overlap(struct columns columns, int column, struct interval when)
{
    uint64_t start = MAX(when.start, column_start(columns, column));
    uint64_t end = MIN(when.end, column_start(columns, column + 1));
    return end - MIN(start, end);
}

struct column_span column_span_at(struct columns columns, uint64_t time)
{
    int column = column_at(columns, time);
    return (struct column_span){column,
                                {column_start(columns, column), column_start(columns, column + 1)}};
}
