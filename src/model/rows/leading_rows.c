#include "model/rows/leading_rows.h"

#include "base/cache_lines.h"
#include "base/heap.h"

/* Leaving rows out is worth it from this many for each one that is kept. */
enum { ROWS_PER_LEADER = 32, LOOK_AHEAD = 16 };

struct candidate {
    uint32_t scope, place;
    uint64_t period;
};

struct contest {
    size_t wanted, row_count;
    VEC(uint64_t) best;               /* a heap of the periods that lead so far */
    VEC(struct candidate) candidates; /* all that ever led, or tied */
};

static bool is_less(uint64_t a, uint64_t b)
{
    return a < b;
}

static void enter(struct contest *contest, struct candidate row)
{
    contest->row_count++;
    if (contest->best.count < contest->wanted)
        heap_push(&contest->best, is_less, row.period);
    else if (row.period >= *contest->best.items)
        heap_replace_first(&contest->best, is_less, row.period);
    else
        return;
    vec_push(&contest->candidates, row);
}

/* Where each bucket's Self goes, for the caller to free. */
static uint32_t *places_of_buckets(struct scopes *scopes)
{
    const struct shape *shape = scopes->shape;
    uint32_t *of_cell = NEW(uint32_t, shape->cell_count);
    for (uint32_t i = 0; i < shape->cell_count; i++)
        of_cell[i] =
            place_of(scopes, shape_self_frame(scopes->profile, shape, shape->cells[i].node));
    uint32_t *places = NEW(uint32_t, scopes->profile->bucket_count);
    for (bucket_id i = 0; i < scopes->profile->bucket_count; i++)
        if (shape->cell_of_bucket[i] != NO_ID)
            places[i] = of_cell[shape->cell_of_bucket[i]];
    free(of_cell);
    return places;
}

static void enter_all(struct contest *contest, struct scopes *scopes,
                      const struct grouping *samples)
{
    const bucket_id *buckets = scopes->profile->samples.bucket;
    uint32_t *places = places_of_buckets(scopes);
    struct cost *sums = NEW(struct cost, scopes->places.count);
    uint32_t *used = NEW(uint32_t, scopes->places.count + 1);
    uint32_t scope_count = scopes_table(scopes)->count, last = samples->starts[scope_count] - 1;
    for (uint32_t scope = 0; scope < scope_count && !job_cancelled(scopes->job); scope++) {
        size_t used_count = 0;
        for (uint32_t i = samples->starts[scope]; i < samples->starts[scope + 1]; i++) {
            prefetch(&places[buckets[samples->members[MIN(i + LOOK_AHEAD, last)]]]);
            sample_index sample = samples->members[i];
            uint32_t place = used[used_count] = places[buckets[sample]];
            used_count += !sums[place].samples;
            cost_add(
                &sums[place],
                (struct cost){selection_sample_cost(scopes->hists->selection, sample).period, 1});
        }
        for (size_t i = 0; i < used_count; i++) {
            enter(contest, (struct candidate){scope, used[i], sums[used[i]].period});
            sums[used[i]] = (struct cost){0, 0};
        }
    }
    free(used);
    free(sums);
    free(places);
}

leaders leading_rows_make(struct scopes *scopes, const struct grouping *samples)
{
    struct contest contest = {.wanted = scopes->hists->request.leading_rows};
    leaders found = {0};
    uint32_t scope_count = scopes_table(scopes)->count;
    if (!contest.wanted || samples->starts[scope_count] / ROWS_PER_LEADER < contest.wanted)
        return found;
    enter_all(&contest, scopes, samples);
    /* Rows that have only Children tie with those whose Self is 0. */
    bool leaves_out = contest.row_count / ROWS_PER_LEADER >= contest.wanted && *contest.best.items;
    vec_each (row, &contest.candidates) {
        if (!leaves_out || row->period < *contest.best.items)
            continue;
        uint64_t groups[MAX_SORT_KEYS];
        scopes_join(scopes, row->scope, row->place, groups);
        vec_push(&found, {row->scope, row->place, hists_row_with(scopes->hists, groups)});
    }
    vec_deinit(&contest.best);
    vec_deinit(&contest.candidates);
    return found;
}
