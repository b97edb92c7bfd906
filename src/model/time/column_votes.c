#include "model/time/column_votes.h"

#include "base/cache_lines.h"
#include "symbols/names/range_map.h"

enum { PIECES_PER_BATCH = 64 };

/* One worker's share. A column may have a cell several times. */
struct ballot_box {
    struct column_span span;
    struct latest_vote {
        uint32_t column_plus_one, index;
    } * latest; /* by cell */
    struct column_ballots {
        cell_times votes;
        uint64_t time_in[WAIT_STATES];
    } * columns;
    /* Pieces wait here for their cells to be fetched. */
    struct pending_vote {
        bucket_id bucket;
        uint32_t column;
        uint64_t time, start;
    } batch[PIECES_PER_BATCH];
    size_t batch_count;
};

struct column_votes {
    const struct flame_chart *chart;
    const struct chronicle *chronicle;
    const struct shape *shape;
    struct ballot_box *boxes[MAX_WORKERS];
};

static void count_batch(const struct shape *shape, struct ballot_box *box)
{
    uint32_t cells[PIECES_PER_BATCH];
    for (size_t i = 0; i < box->batch_count; i++)
        if ((cells[i] = shape->cell_of_bucket[box->batch[i].bucket]) != NO_ID)
            prefetch(&box->latest[cells[i]]);
    for (size_t i = 0; i < box->batch_count; i++) {
        if (cells[i] == NO_ID)
            continue;
        const struct pending_vote *piece = &box->batch[i];
        struct latest_vote *latest = &box->latest[cells[i]];
        cell_times *votes = &box->columns[piece->column].votes;
        if (latest->column_plus_one != piece->column + 1) {
            *latest = (struct latest_vote){piece->column + 1, (uint32_t)votes->count};
            vec_push(votes, {cells[i], 0, piece->start});
        }
        struct cell_time *vote = &votes->items[latest->index];
        vote->time += piece->time;
        vote->start = MIN(vote->start, piece->start);
    }
    box->batch_count = 0;
}

static inline void cast(const struct shape *shape, struct ballot_box *box,
                        const struct piece *piece, int column, uint64_t time)
{
    prefetch(&shape->cell_of_bucket[piece->bucket]);
    box->columns[column].time_in[piece->state] += time;
    box->batch[box->batch_count++] =
        (struct pending_vote){piece->bucket, (uint32_t)column, time, piece->when.start};
    if (box->batch_count == PIECES_PER_BATCH)
        count_batch(shape, box);
}

static void add_piece(void *context, const struct piece *piece)
{
    struct column_votes *votes = context;
    const struct flame_chart *chart = votes->chart;
    if (!chart->is_of_path && votes->chronicle->lives.items[piece->life].tid != chart->tid)
        return;
    struct ballot_box *box = votes->boxes[piece->worker];
    if (!box) {
        box = votes->boxes[piece->worker] = NEW(struct ballot_box, 1);
        box->latest = NEW(struct latest_vote, votes->shape->cell_count);
        box->columns = NEW(struct column_ballots, (size_t)chart->columns.count);
    }
    if (column_span_holds(box->span, piece->when)) {
        cast(votes->shape, box, piece, box->span.column, piece->when.end - piece->when.start);
        return;
    }
    box->span = column_span_at(chart->columns, piece->when.end - 1);
    for (int column = column_at(chart->columns, piece->when.start); column <= box->span.column;
         column++)
        cast(votes->shape, box, piece, column, column_overlap(chart->columns, column, piece->when));
}

struct column_votes *column_votes_create(struct flame_chart *chart,
                                         const struct chronicle *chronicle,
                                         const struct shape *shape, struct job *job)
{
    struct column_votes *votes = NEW(struct column_votes, 1);
    *votes = (struct column_votes){chart, chronicle, shape};
    chronicle_visit(chronicle, add_piece, votes, job);
    for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
        struct ballot_box *box = votes->boxes[worker];
        if (!box)
            continue;
        count_batch(shape, box);
        free(box->latest);
        for (int column = 0; column < chart->columns.count; column++)
            for (int state = 0; state < WAIT_STATES; state++)
                chart->time_in[column][state] += box->columns[column].time_in[state];
    }
    return votes;
}

void column_votes_destroy(struct column_votes *votes)
{
    for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
        struct ballot_box *box = votes->boxes[worker];
        for (int column = 0; box && column < votes->chart->columns.count; column++)
            vec_deinit(&box->columns[column].votes);
        free(box ? box->columns : NULL);
        free(box);
    }
    free(votes);
}

cell_times column_votes_in(const struct column_votes *votes, int column)
{
    range_list order = {0}; /* a cell, an index and a worker */
    for (uint32_t worker = 0; worker < MAX_WORKERS; worker++) {
        const struct ballot_box *box = votes->boxes[worker];
        for (size_t i = 0; box && i < box->columns[column].votes.count; i++)
            vec_push(&order, {box->columns[column].votes.items[i].cell, i, worker});
    }
    ranges_sort(&order);
    cell_times merged = {0};
    vec_reserve(&merged, order.count);
    vec_each (place, &order) {
        struct cell_time vote = votes->boxes[place->value]->columns[column].votes.items[place->end];
        if (!merged.count || vec_last(&merged)->cell != vote.cell)
            vec_push(&merged, {vote.cell, 0, vote.start});
        vec_last(&merged)->time += vote.time;
        vec_last(&merged)->start = MIN(vec_last(&merged)->start, vote.start);
    }
    vec_deinit(&order);
    return merged;
}
