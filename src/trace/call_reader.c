#include "trace/call_reader.h"

enum { SLICES_KEPT = 8 };

struct slice_rows {
    const struct trace_slice *slice;
    VEC(struct call_row) rows;
};

struct call_reader {
    const struct call_index *index;
    struct code_cache cache;
    struct slice_rows kept[SLICES_KEPT]; /* the most recently used first */

    /* The piece decoded last, since threads that take turns share one. */
    struct flow *flow;
    uint32_t piece;
    step_list steps;
    uint64_t steps_start; /* the index of the first of them in the piece */
};

/* Turns one slice's steps into rows. A frame's `record` is its row, if it began in this slice. */
struct replay {
    const struct indexed_thread *thread;
    struct slice_rows *out;
    call_stack stack;
    struct call_row blank;
};

struct call_reader *call_reader_create(const struct call_index *index)
{
    struct call_reader *reader = NEW(struct call_reader, 1);
    reader->index = index;
    return reader;
}

void call_reader_destroy(struct call_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < SLICES_KEPT; i++)
        vec_deinit(&reader->kept[i].rows);
    flow_destroy(reader->flow);
    vec_deinit(&reader->steps);
    free(reader);
}

/* NULL if the file has changed, and the step is no longer there. */
static const struct step *step_at(struct call_reader *reader, uint32_t piece, uint64_t index)
{
    const struct trace_context *context = reader->index->context;
    if (!reader->flow || reader->piece != piece || index < reader->steps_start) {
        flow_destroy(reader->flow);
        reader->flow = flow_create(context, &context->queues.pieces.items[piece]);
        reader->piece = piece;
        reader->steps_start = reader->steps.count = 0;
    }
    while (index - reader->steps_start >= reader->steps.count) {
        reader->steps_start += reader->steps.count;
        if (!flow_decode(reader->flow, &reader->cache, &reader->steps) && !reader->steps.count)
            return NULL;
    }
    return &reader->steps.items[index - reader->steps_start];
}

static int compare_with_long_call(const void *position, const void *call)
{
    return COMPARE(*(const uint64_t *)position, ((const struct long_call *)call)->frame.position);
}

static const struct long_call *long_call_at(const struct indexed_thread *thread, uint64_t position)
{
    return thread->long_calls.count
               ? bsearch(&position, thread->long_calls.items, thread->long_calls.count,
                         sizeof(struct long_call), compare_with_long_call)
               : NULL;
}

static struct call_row row_of_long_call(const struct indexed_thread *thread, uint32_t number,
                                        const struct long_call *call)
{
    return (struct call_row){
        .kind = ROW_CALL,
        .thread = number,
        .depth = call->depth + 1,
        .position = call->frame.position,
        .end_position = call->end_position,
        .parent = call->parent == NO_ID ? NO_POSITION
                                        : thread->long_calls.items[call->parent].frame.position,
        .time = call->frame.time,
        .end_time = call->end_time,
        .address = call->frame.to,
        .ended = call->returned,
        .has_children = call->has_children,
    };
}

static void inherit_stack(struct replay *replay, uint32_t innermost)
{
    const struct long_call *calls = replay->thread->long_calls.items;
    size_t depth = innermost == NO_ID ? 0 : calls[innermost].depth + 1;
    vec_reserve(&replay->stack, depth);
    replay->stack.count = depth;
    for (uint32_t id = innermost; id != NO_ID; id = calls[id].parent) {
        replay->stack.items[--depth] = calls[id].frame;
        replay->stack.items[depth].record = NO_ID;
    }
}

static void end_row(struct call_row *row, uint64_t position, uint64_t time)
{
    row->end_position = position;
    row->end_time = time;
    row->ended = true;
}

static void add_row(struct replay *replay, const struct step *step, uint64_t position,
                    uint64_t time)
{
    struct call_row *row = vec_push(&replay->out->rows, replay->blank);
    row->kind = step->kind == STEP_ERROR ? ROW_ERROR : step->to ? ROW_CALL : ROW_PAUSE;
    row->depth = (uint32_t)replay->stack.count + 1;
    row->position = row->end_position = position;
    row->time = row->end_time = time;
    row->address = step->to ?: step->from;
    row->is_system_call = step->flags & IP_FLAG_SYSCALLRET;
    if (row->kind == ROW_ERROR)
        row->error = (enum trace_error)step->payload;
    if (replay->stack.count) {
        const struct call_frame *caller = vec_last(&replay->stack);
        row->parent = caller->position;
        if (caller->record != NO_ID)
            replay->out->rows.items[caller->record].has_children = true;
    }
    if (row->kind == ROW_CALL)
        vec_push(&replay->stack, call_frame_of(step, time, position))->record =
            (uint32_t)replay->out->rows.count - 1;
}

static struct call_row *open_pause(const struct replay *replay)
{
    struct call_row *last = replay->out->rows.count ? vec_last(&replay->out->rows) : NULL;
    return last && last->kind == ROW_PAUSE && !last->ended ? last : NULL;
}

static void replay_step(struct replay *replay, const struct step *step, uint64_t position,
                        uint64_t time)
{
    if (step->kind == STEP_BRANCH) {
        if (open_pause(replay))
            end_row(open_pause(replay), position, time);
        size_t depth = call_stack_depth_after(&replay->stack, step);
        for (; replay->stack.count > depth; replay->stack.count--)
            if (vec_last(&replay->stack)->record != NO_ID)
                end_row(&replay->out->rows.items[vec_last(&replay->stack)->record], position, time);
    }
    if (step_makes_row(step))
        add_row(replay, step, position, time);
}

/* The index knows how the calls end that outlast the slice. */
static void end_replay(struct replay *replay, size_t number)
{
    const struct indexed_thread *thread = replay->thread;
    vec_each (frame, &replay->stack) {
        const struct long_call *call =
            frame->record == NO_ID ? NULL : long_call_at(thread, frame->position);
        if (call)
            replay->out->rows.items[frame->record] =
                row_of_long_call(thread, replay->blank.thread, call);
    }
    struct call_row *pause = open_pause(replay);
    for (size_t next = number + 1; pause && !pause->ended && next < thread->slices.count; next++)
        if (thread->slices.items[next].has_branches)
            end_row(pause, pause->position, thread->slices.items[next].first_branch_time);
    vec_deinit(&replay->stack);
}

static void decode_slice(struct call_reader *reader, uint32_t thread, size_t number,
                         struct slice_rows *out)
{
    const struct trace_setup *setup = &reader->index->context->setup;
    struct replay replay = {&reader->index->threads.items[thread], out,
                            .blank = {.thread = thread, .parent = NO_POSITION}};
    const struct trace_slice *slice = out->slice = &replay.thread->slices.items[number];
    out->rows.count = 0;
    inherit_stack(&replay, slice->open_call);
    replay.stack.interrupted_at = slice->interrupted_at;
    const struct step *step;
    for (uint32_t i = 0;
         i < slice->step_count && (step = step_at(reader, slice->piece, slice->first_step + i));
         i++)
        replay_step(&replay, step, number << SLICE_STEP_BITS | i,
                    setup->timeless ? 0 : trace_time(setup, step->tsc));
    end_replay(&replay, number);
}

static const struct slice_rows *rows_of(struct call_reader *reader, uint32_t thread, size_t number)
{
    const struct trace_slice *slice = &reader->index->threads.items[thread].slices.items[number];
    size_t at = 0;
    while (at < SLICES_KEPT - 1 && reader->kept[at].slice != slice)
        at++;
    struct slice_rows found = reader->kept[at];
    if (found.slice != slice)
        decode_slice(reader, thread, number, &found);
    memmove(reader->kept + 1, reader->kept, at * sizeof found);
    reader->kept[0] = found;
    return &reader->kept[0];
}

static size_t rows_before(const struct slice_rows *slice, uint64_t position)
{
    size_t low = 0;
    for (size_t high = slice->rows.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (slice->rows.items[middle].position < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool call_reader_from(struct call_reader *reader, uint32_t thread, uint64_t position,
                      struct call_row *row)
{
    const struct indexed_thread *indexed = &reader->index->threads.items[thread];
    for (size_t number = position >> SLICE_STEP_BITS; number < indexed->slices.count; number++) {
        if (!indexed->slices.items[number].has_rows)
            continue;
        const struct slice_rows *slice = rows_of(reader, thread, number);
        size_t at = rows_before(slice, position);
        if (at < slice->rows.count) {
            *row = slice->rows.items[at];
            return true;
        }
    }
    return false;
}

bool call_reader_before(struct call_reader *reader, uint32_t thread, uint64_t position,
                        struct call_row *row)
{
    const struct indexed_thread *indexed = &reader->index->threads.items[thread];
    for (size_t number = MIN((position >> SLICE_STEP_BITS) + 1, indexed->slices.count); number--;) {
        if (!indexed->slices.items[number].has_rows)
            continue;
        const struct slice_rows *slice = rows_of(reader, thread, number);
        size_t at = rows_before(slice, position);
        if (at) {
            *row = slice->rows.items[at - 1];
            return true;
        }
    }
    return false;
}

struct call_row call_row_of_thread(const struct call_index *index, uint32_t thread)
{
    const struct indexed_thread *indexed = &index->threads.items[thread];
    return (struct call_row){
        .kind = ROW_THREAD,
        .thread = thread,
        .position = NO_POSITION,
        .end_position = indexed->last_position,
        .time = indexed->slices.count ? indexed->slices.items[0].time : 0,
        .end_time = indexed->last_time,
        .ended = true,
        .has_children = indexed->has_rows,
    };
}

struct call_row call_reader_parent(struct call_reader *reader, const struct call_row *row)
{
    const struct indexed_thread *thread = &reader->index->threads.items[row->thread];
    const struct long_call *call = long_call_at(thread, row->parent);
    if (call)
        return row_of_long_call(thread, row->thread, call);
    struct call_row parent;
    if (call_reader_from(reader, row->thread, row->parent, &parent) && parent.depth < row->depth)
        return parent;
    return call_row_of_thread(reader->index, row->thread);
}

uint64_t call_position_near(const struct call_index *index, uint32_t thread, uint64_t time)
{
    const struct indexed_thread *indexed = &index->threads.items[thread];
    size_t number = 0;
    while (number + 1 < indexed->slices.count && indexed->slices.items[number + 1].time < time)
        number++;
    return number << SLICE_STEP_BITS;
}

struct thread_state call_row_thread(const struct call_index *index, const struct call_row *row)
{
    const struct trace_context *context = index->context;
    const struct indexed_thread *thread = &index->threads.items[row->thread];
    struct moment moment = {row->kind == ROW_THREAD ? row->end_time : row->time, UINT64_MAX};
    return machine_thread(context->machine, thread->pid, thread->tid,
                          context->setup.timeless ? thread->last_moment : moment);
}

struct location call_row_locate(const struct call_index *index, const struct call_row *row)
{
    struct thread_state thread = call_row_thread(index, row);
    return thread_locate(&thread, trace_cpumode(row->address), row->address, false, row->time);
}
