#include "model/time/flame_chart.h"

#include "model/profile/function_order.h"
#include "model/rows/thread_costs.h"
#include "model/stacks/sample_stack.h"

/* One level of a stack: at the top a thread id, and below it a function. */
struct level {
    uint32_t id, state;
};

struct levels {
    uint32_t first, count;
};

/* A bucket's time in a column. */
struct vote {
    uint32_t column;
    bucket_id bucket;
    uint64_t time;
    struct levels stack;
    struct level level; /* at the depth in hand */
};

struct charting {
    struct flame_chart *chart;
    const struct chronicle *chronicle;
    struct intern_table ballots; /* column and bucket */
    VEC(struct vote) votes;
    struct intern_table buckets;
    VEC(struct levels) stacks; /* of those */
    VEC(struct level) levels;
    VEC(uint32_t) open_boxes; /* by depth, those of the last column */
};

static struct levels stack_of(struct charting *charting, bucket_id id)
{
    uint32_t known = intern_u64(&charting->buckets, id);
    if (known < charting->stacks.count)
        return charting->stacks.items[known];
    const struct profile *profile = charting->chronicle->selection->profile;
    const struct context *context = &profile->contexts[profile->buckets[id].context];
    const struct wait_cause *cause = context_cause(profile, context);
    size_t first = charting->levels.count, count;
    frame_id *frames =
        selection_bucket_stack(charting->chronicle->selection, &profile->buckets[id], &count);
    vec_push(&charting->levels, {(uint32_t)context->tid});
    while (count--)
        vec_push(&charting->levels, {profile_frame(profile, frames[count])->function});
    if (cause && cause->state != STATE_RUNNING)
        vec_push(&charting->levels,
                 {cause->call == NO_ID ? NO_ID : profile_frame(profile, cause->call)->function,
                  cause->state});
    free(frames);
    return *vec_push(&charting->stacks,
                     {(uint32_t)first, (uint32_t)(charting->levels.count - first)});
}

static void add_piece(void *context, const struct piece *piece)
{
    struct charting *charting = context;
    struct flame_chart *chart = charting->chart;
    if (!chart->is_of_path && charting->chronicle->lives.items[piece->life].tid != chart->tid)
        return;
    int last = column_at(chart->columns, piece->when.end - 1);
    for (int column = column_at(chart->columns, piece->when.start); column <= last; column++) {
        uint64_t time = column_overlap(chart->columns, column, piece->when);
        uint32_t id = intern_u64(&charting->ballots, (uint64_t)column << 32 | piece->bucket);
        if (id == charting->votes.count)
            vec_push(&charting->votes,
                     {(uint32_t)column, piece->bucket, 0, stack_of(charting, piece->bucket)});
        charting->votes.items[id].time += time;
        chart->time_in[column][piece->state] += time;
    }
}

static int by_column_and_level(const void *left, const void *right)
{
    const struct vote *a = left, *b = right;
    return COMPARE(a->column, b->column) ?: memcmp(&a->level, &b->level, sizeof a->level);
}

/* The votes for one level. */
struct party {
    struct vote *votes;
    size_t count;
    uint64_t time;
};

static const struct level stack_end = {NO_ID, WAIT_STATES};

/* A tie must not be settled by ids. */
static bool beats(const struct profile *profile, uint32_t depth, struct party a, struct party b)
{
    if (a.time != b.time || !b.count)
        return a.time >= b.time;
    struct level x = a.votes->level, y = b.votes->level;
    if (x.state != y.state)
        return x.state < y.state;
    return !depth || x.id == NO_ID || y.id == NO_ID ? x.id < y.id
                                                    : function_order(profile, x.id, y.id) < 0;
}

static struct party elect(const struct charting *charting, struct party all, uint32_t depth)
{
    bool is_split = false;
    for (struct vote *vote = all.votes; vote < all.votes + all.count; vote++) {
        vote->level = depth < vote->stack.count ? charting->levels.items[vote->stack.first + depth]
                                                : stack_end;
        is_split |= by_column_and_level(vote, all.votes) != 0;
    }
    if (is_split)
        qsort(all.votes, all.count, sizeof *all.votes, by_column_and_level);
    struct party best = {0};
    for (size_t i = 0; i < all.count;) {
        struct party party = {all.votes + i};
        for (; i < all.count && !by_column_and_level(party.votes, all.votes + i);
             i++, party.count++)
            party.time += all.votes[i].time;
        if (beats(charting->chronicle->selection->profile, depth, party, best))
            best = party;
    }
    return best;
}

static bool goes_on(const struct charting *charting, const struct chart_box *box,
                    const struct vote *vote)
{
    const struct profile *profile = charting->chronicle->selection->profile;
    if (box->x + box->width != (int)vote->column)
        return false;
    if (!box->depth)
        return (uint32_t)profile->contexts[profile->buckets[box->bucket].context].tid ==
               vote->level.id;
    return box->function == vote->level.id && box->state == vote->level.state;
}

static void add_to_box(struct charting *charting, struct party party, uint32_t depth)
{
    struct flame_chart *chart = charting->chart;
    const struct profile *profile = charting->chronicle->selection->profile;
    const struct vote *first = party.votes;
    if (depth >= charting->open_boxes.count ||
        !goes_on(charting, &chart->boxes.items[charting->open_boxes.items[depth]], first)) {
        charting->open_boxes.count = depth;
        vec_push(&charting->open_boxes, (uint32_t)chart->boxes.count);
        vec_push(&chart->boxes, {depth, (int)first->column, 0, depth ? first->level.id : NO_ID,
                                 first->level.state, .bucket = first->bucket});
    }
    struct chart_box *box = &chart->boxes.items[charting->open_boxes.items[depth]];
    box->width++;
    for (const struct vote *vote = first; vote < first + party.count; vote++) {
        box->in[context_state(
            profile, &profile->contexts[profile->buckets[vote->bucket].context])] += vote->time;
        box->bucket = vote->time > box->bucket_time ? vote->bucket : box->bucket;
        box->bucket_time = MAX(box->bucket_time, vote->time);
    }
}

static int by_depth_and_x(const void *left, const void *right)
{
    const struct chart_box *a = left, *b = right;
    return COMPARE(a->depth, b->depth) ?: COMPARE(a->x, b->x);
}

static void make_boxes(struct charting *charting, struct job *job)
{
    vec_sort(&charting->votes, by_column_and_level);
    for (size_t i = 0; i < charting->votes.count && !job_cancelled(job);) {
        struct party party = {charting->votes.items + i};
        for (; i < charting->votes.count && charting->votes.items[i].column == party.votes->column;
             i++)
            party.count++;
        for (uint32_t depth = 0;
             (party = elect(charting, party, depth)).votes->level.state != stack_end.state; depth++)
            add_to_box(charting, party, depth);
    }
    vec_sort(&charting->chart->boxes, by_depth_and_x);
}

static struct interval life_of_thread(const struct chronicle *chronicle, int32_t tid,
                                      struct interval whole)
{
    struct interval hull = {UINT64_MAX, 0};
    vec_each (life, &chronicle->lives)
        if (life->tid == tid)
            hull = (struct interval){MIN(hull.start, life->start), MAX(hull.end, life->end)};
    hull = (struct interval){MAX(hull.start, whole.start), MIN(hull.end, whole.end)};
    return hull.start < hull.end ? hull : whole;
}

static void choose_thread(struct flame_chart *chart, const struct chronicle *chronicle)
{
    thread_costs threads = thread_costs_of(chronicle->selection, chronicle->series, NULL);
    chart->tid = threads.count ? threads.items->tid : -1;
    if (threads.count)
        chart->bounds = life_of_thread(chronicle, chart->tid, chart->bounds);
    vec_deinit(&threads);
}

void flame_chart_init(struct flame_chart *chart, const struct selection *selection,
                      struct series series, int column_count, struct job *job)
{
    struct chronicle chronicle;
    chronicle_init(&chronicle, selection, series);
    *chart = (struct flame_chart){
        .columns = {chronicle.axis, column_count},
        .bounds = {selection->profile->first_time, selection->profile->last_time},
        .is_of_path = chronicle.event == WAIT_PATH,
        .has_states = chronicle.has_states,
        .time_in = xcalloc((size_t)column_count, sizeof *chart->time_in),
    };
    if (!chart->is_of_path)
        choose_thread(chart, &chronicle);
    struct interval axis = {MAX(chronicle.axis.start, chart->bounds.start),
                            MIN(chronicle.axis.end, chart->bounds.end)};
    if (axis.start < axis.end)
        chart->columns.axis = axis;
    struct charting charting = {chart, &chronicle};
    chronicle_visit(&chronicle, add_piece, &charting, job);
    make_boxes(&charting, job);
    intern_deinit(&charting.ballots);
    intern_deinit(&charting.buckets);
    vec_deinit(&charting.votes);
    vec_deinit(&charting.stacks);
    vec_deinit(&charting.levels);
    vec_deinit(&charting.open_boxes);
    chronicle_deinit(&chronicle);
}

void flame_chart_deinit(struct flame_chart *chart)
{
    vec_deinit(&chart->boxes);
    free(chart->time_in);
    chart->time_in = NULL;
}

const struct chart_box *chart_box_at(const struct flame_chart *chart, uint32_t depth, int x)
{
    const struct chart_box *found = NULL;
    vec_each (box, &chart->boxes)
        if (box->depth <= depth && box->x <= x && x < box->x + box->width)
            found = box;
    return found;
}
