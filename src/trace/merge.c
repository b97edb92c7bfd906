#include "trace/merge.h"

#include "base/heap.h"

struct lane {
    struct step_cursor cursor;
    const struct trace_queue *queue;
    uint32_t number;
    uint64_t tsc;
    uint64_t due; /* the TSC of its next step; without times, its rank */
    bool in_lead_up;
};

struct step_merge {
    const struct trace_context *context;
    struct piece_pool *pool;
    struct lane *lanes;
    VEC(struct lane *) heap; /* all but the current one */
    struct lane *current;
    size_t next_record;
};

static bool is_due_before(const struct lane *a, const struct lane *b)
{
    return a->due < b->due;
}

static int compare_exits(const void *left, const void *right)
{
    const struct lane *a = left, *b = right;
    return moment_compare(a->queue->exit, b->queue->exit) ?: COMPARE(a->number, b->number);
}

struct step_merge *step_merge_create(const struct trace_context *context, struct job *job)
{
    const struct trace_queues *queues = &context->queues;
    struct step_merge *merge = NEW(struct step_merge, 1);
    merge->context = context;
    merge->pool = piece_pool_create(context, job);
    merge->lanes = NEW(struct lane, queues->list.count);
    for (uint32_t i = 0; i < queues->list.count; i++)
        merge->lanes[i] = (struct lane){.queue = &queues->list.items[i], .number = i};
    if (context->setup.timeless)
        qsort(merge->lanes, queues->list.count, sizeof *merge->lanes, compare_exits);

    /* A lane is not decoded until it is due, so that thousands of threads cost no memory. */
    for (uint32_t i = 0; i < queues->list.count; i++) {
        struct lane *lane = &merge->lanes[i];
        lane->cursor.piece = lane->queue->first_piece;
        if (lane->cursor.piece == lane->queue->end_piece)
            continue;
        lane->due = context->setup.timeless ? i : queues->pieces.items[lane->cursor.piece].tsc;
        heap_push(&merge->heap, is_due_before, lane);
    }
    return merge;
}

void step_merge_destroy(struct step_merge *merge)
{
    if (!merge)
        return;
    for (size_t i = 0; i < merge->context->queues.list.count; i++)
        step_cursor_close(&merge->lanes[i].cursor, merge->pool);
    piece_pool_destroy(merge->pool);
    vec_deinit(&merge->heap);
    free(merge->lanes);
    free(merge);
}

/* Moves on from what the lane gave last. False at its end. */
static inline bool advance(struct step_merge *merge, struct lane *lane)
{
    struct step_cursor *cursor = &lane->cursor;
    if (lane->in_lead_up) {
        lane->in_lead_up = false;
    } else {
        if (cursor->at) {
            cursor->at++;
            cursor->index++;
        }
        if (cursor->at == cursor->end &&
            !step_cursor_refill(cursor, merge->pool, lane->queue->end_piece))
            return false;
        lane->in_lead_up = merge->context->detail == DETAIL_RUNS && cursor->at->run > 1;
    }
    if (!lane->in_lead_up)
        lane->tsc = step_advance_time(cursor->at, lane->tsc);
    if (!merge->context->setup.timeless)
        lane->due = lane->tsc;
    return true;
}

/* Whether a record comes after one TSC and no later than another. */
static bool has_record_between(struct step_merge *merge, uint64_t earlier, uint64_t later)
{
    const struct trace_setup *setup = &merge->context->setup;
    const struct recording *recording = merge->context->queues.recording;
    for (; merge->next_record < recording->sideband_count; merge->next_record++) {
        uint64_t time = recording_sideband_moment(recording, merge->next_record).time;
        if (time > trace_time(setup, earlier))
            return time <= trace_time(setup, later);
    }
    return false;
}

/* The lane whose step is next. Among equals, as in perf, the one that was running goes on unless a
 * record has interrupted it. */
static inline struct lane *next_lane(struct step_merge *merge)
{
    for (struct lane *lane = merge->current;;) {
        uint64_t before = lane ? lane->due : 0;
        if (lane && advance(merge, lane)) {
            uint64_t rival = merge->heap.count ? merge->heap.items[0]->due : UINT64_MAX;
            if (lane->due < rival ||
                (lane->due == rival && !has_record_between(merge, before, rival)))
                return lane;
            heap_push(&merge->heap, is_due_before, lane);
        }
        if (!merge->heap.count)
            return NULL;
        lane = merge->heap.items[0];
        heap_drop_first(&merge->heap, is_due_before);
        if (lane->cursor.at)
            return lane;
    }
}

bool step_merge_next(struct step_merge *merge, struct merged_step *out)
{
    const struct trace_setup *setup = &merge->context->setup;
    const struct lane *lane = merge->current = next_lane(merge);
    if (!lane)
        return false;
    *out = (struct merged_step){
        .step = lane->cursor.at,
        .queue = lane->number,
        .piece = lane->cursor.piece,
        .index = lane->cursor.index,
        .moment = trace_moment(setup, lane->queue, lane->tsc),
        .is_lead_up = lane->in_lead_up,
    };
    return true;
}
