#include "model/time/flame_chart.h"

#include "base/cache_lines.h"
#include "model/profile/cache.h"
#include "model/profile/function_order.h"
#include "model/rows/thread_costs.h"
#include "model/time/column_votes.h"

enum { LOOK_AHEAD = 16 };

/* One level of a stack: at the top a thread id, and below it a function. */
struct level {
    uint32_t id, state;
};

static const struct level stack_end = {NO_ID, WAIT_STATES};

/* A cell's time in a column. */
struct vote {
    uint32_t tid, node;
    context_id context;
    enum wait_state state;
    struct level last; /* what follows the node: a wait, or else the stack's end */
    uint64_t time, start;
    uint64_t so_far; /* the time of this one and those before */
};

/* The votes for one level. */
struct party {
    const struct vote *votes, *end;
    uint64_t time;
    struct level level;
    uint32_t node; /* NO_ID unless the level is one */
};

typedef VEC(struct chart_box) box_list;

struct charting {
    struct flame_chart *chart;
    const struct profile *profile;
    const struct shape *shape;
    struct column_votes *votes;
    box_list *stacks; /* by column: its boxes from the top, each one cell wide */
};

static struct vote vote_of(const struct charting *charting, struct cell_time counted)
{
    const struct profile *profile = charting->profile;
    struct cell cell = charting->shape->cells[counted.cell];
    const struct context *context = &profile->contexts[cell.context];
    const struct wait_cause *cause = context->cause ? context_cause(profile, context) : NULL;
    struct vote vote = {(uint32_t)context->tid, cell.node, cell.context,
                        STATE_RUNNING,          stack_end, counted.time,
                        counted.start};
    if (cause && cause->state != STATE_RUNNING) {
        vote.state = cause->state;
        vote.last = (struct level){
            cause->call == NO_ID ? NO_ID : profile_frame(profile, cause->call)->function,
            cause->state};
    }
    return vote;
}

/* So that each party is one range. */
static int compare_votes(const void *left, const void *right)
{
    const struct vote *a = left, *b = right;
    return COMPARE(a->tid, b->tid)
               ?: COMPARE(a->node, b->node) ?: memcmp(&a->last, &b->last, sizeof a->last);
}

static const struct vote *first_from_node(const struct vote *low, const struct vote *high,
                                          uint32_t node)
{
    while (low < high) {
        const struct vote *middle = low + (high - low) / 2;
        if (middle->node < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The party that begins at VOTE, among those under ABOVE. *CHILD passes over its node's children.
 */
static struct party party_from(const struct charting *charting, const struct party *above,
                               uint32_t depth, const struct vote *vote, uint32_t *child)
{
    const struct preorder_node *nodes = charting->shape->nodes;
    struct party party = {vote, .node = NO_ID};
    if (!depth) {
        party.level.id = vote->tid;
        while (vote < above->end && vote->tid == party.level.id)
            vote++;
    } else if (vote->node == above->node) {
        party.level = vote->last;
        while (vote < above->end && !compare_votes(vote, party.votes))
            vote++;
    } else {
        while (nodes[*child].end <= vote->node)
            *child = nodes[*child].end;
        party.node = *child;
        party.level.id = profile_frame(charting->profile, nodes[*child].frame)->function;
        vote = first_from_node(vote, above->end, nodes[party.node].end);
    }
    party.end = vote;
    party.time = vote[-1].so_far - party.votes->so_far + party.votes->time;
    return party;
}

/* A tie must not be settled by ids. */
static bool beats(const struct profile *profile, uint32_t depth, struct party a, struct party b)
{
    if (a.time != b.time || !b.votes)
        return a.time >= b.time;
    struct level x = a.level, y = b.level;
    if (x.state != y.state)
        return x.state < y.state;
    return !depth || x.id == NO_ID || y.id == NO_ID ? x.id < y.id
                                                    : function_order(profile, x.id, y.id) < 0;
}

static struct party elect(const struct charting *charting, struct party above, uint32_t depth)
{
    struct party best = {0};
    uint32_t child = above.node == NO_ID ? 0 : above.node + 1;
    for (const struct vote *vote = above.votes; vote < above.end;) {
        struct party party = party_from(charting, &above, depth, vote, &child);
        if (beats(charting->profile, depth, party, best))
            best = party;
        vote = party.end;
    }
    return best;
}

static const struct vote *heaviest_of(struct party party)
{
    const struct vote *best = party.votes;
    for (const struct vote *vote = party.votes; vote < party.end; vote++)
        if (vote->time > best->time || (vote->time == best->time && vote->start < best->start))
            best = vote;
    return best;
}

static void add_boxes(const struct charting *charting, struct party party, int column)
{
    bool has_waits = false;
    for (const struct vote *vote = party.votes; vote < party.end; vote++)
        has_waits |= vote->state != STATE_RUNNING;
    const struct vote *heaviest = heaviest_of(party);
    for (uint32_t depth = 0; party.level.state == STATE_RUNNING; depth++) {
        party = elect(charting, party, depth);
        if (party.level.state == stack_end.state)
            return;
        if (heaviest < party.votes || heaviest >= party.end)
            heaviest = heaviest_of(party);
        struct chart_box *box =
            vec_push(&charting->stacks[column], {depth,
                                                 column,
                                                 1,
                                                 depth ? party.level.id : NO_ID,
                                                 party.level.state,
                                                 {[STATE_RUNNING] = has_waits ? 0 : party.time},
                                                 heaviest->context,
                                                 heaviest->time});
        for (const struct vote *vote = party.votes; has_waits && vote < party.end; vote++)
            box->in[vote->state] += vote->time;
    }
}

static void fill_column(void *context, size_t column, unsigned worker UNUSED)
{
    struct charting *charting = context;
    cell_times cells = column_votes_in(charting->votes, (int)column);
    struct vote *votes = xreallocarray(NULL, cells.count, sizeof *votes);
    bool is_sorted = true;
    for (size_t i = 0; i < cells.count; i++) {
        prefetch(&charting->shape->cells[cells.items[MIN(i + LOOK_AHEAD, cells.count - 1)].cell]);
        votes[i] = vote_of(charting, cells.items[i]);
        is_sorted &= !i || compare_votes(&votes[i - 1], &votes[i]) <= 0;
    }
    if (!is_sorted)
        qsort(votes, cells.count, sizeof *votes, compare_votes);
    for (size_t i = 0; i < cells.count; i++)
        votes[i].so_far = votes[i].time + (i ? votes[i - 1].so_far : 0);
    if (cells.count)
        add_boxes(charting, (struct party){votes, votes + cells.count, .node = NO_ID}, (int)column);
    free(votes);
    vec_deinit(&cells);
}

static bool goes_on(const struct profile *profile, const struct chart_box *box,
                    const struct chart_box *next)
{
    if (box->x + box->width != next->x)
        return false;
    if (!box->depth)
        return profile->contexts[box->context].tid == profile->contexts[next->context].tid;
    return box->function == next->function && box->state == next->state;
}

static void widen(struct chart_box *box, const struct chart_box *next)
{
    box->width++;
    for (int state = 0; state < WAIT_STATES; state++)
        box->in[state] += next->in[state];
    box->context = next->heaviest_time > box->heaviest_time ? next->context : box->context;
    box->heaviest_time = MAX(box->heaviest_time, next->heaviest_time);
}

static int by_depth_and_x(const void *left, const void *right)
{
    const struct chart_box *a = left, *b = right;
    return COMPARE(a->depth, b->depth) ?: COMPARE(a->x, b->x);
}

/* Frees the stacks. */
static void join_columns(struct charting *charting)
{
    struct flame_chart *chart = charting->chart;
    VEC(size_t) open = {0}; /* by depth, the boxes of the last column */
    for (int column = 0; column < chart->columns.count; column++) {
        vec_each (next, &charting->stacks[column]) {
            struct chart_box *box =
                next->depth < open.count ? &chart->boxes.items[open.items[next->depth]] : NULL;
            if (box && goes_on(charting->profile, box, next)) {
                widen(box, next);
                continue;
            }
            open.count = next->depth;
            vec_push(&open, chart->boxes.count);
            vec_push(&chart->boxes, *next);
        }
        vec_deinit(&charting->stacks[column]);
    }
    vec_deinit(&open);
    free(charting->stacks);
    vec_sort(&chart->boxes, by_depth_and_x);
}

static void make_boxes(struct flame_chart *chart, const struct chronicle *chronicle,
                       struct job *job)
{
    const struct profile *profile = chronicle->selection->profile;
    profile_lock(profile);
    const struct shape *shape = shape_of(chronicle->selection, SHAPE_STACKS, job);
    if (shape) {
        struct charting charting = {chart, profile, shape,
                                    column_votes_create(chart, chronicle, shape, job),
                                    NEW(box_list, (size_t)chart->columns.count)};
        job_parallel(job, (size_t)chart->columns.count, fill_column, &charting);
        column_votes_destroy(charting.votes);
        join_columns(&charting);
    }
    profile_unlock(profile);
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
    make_boxes(chart, &chronicle, job);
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
