#include "trace/call_index.h"

/* Gives a record to each open call that has none. Those are always the innermost ones. */
static void record_open_calls(struct call_index *index, struct indexed_thread *indexed,
                              call_stack *stack)
{
    size_t depth = stack->count;
    while (depth && stack->items[depth - 1].record == NO_ID)
        depth--;
    index->long_call_count += stack->count - depth;
    for (; depth < stack->count; depth++) {
        stack->items[depth].record = (uint32_t)indexed->long_calls.count;
        vec_push(&indexed->long_calls,
                 (struct long_call){.frame = stack->items[depth],
                                    .parent = depth ? stack->items[depth - 1].record : NO_ID,
                                    .depth = (uint32_t)depth});
    }
}

uint64_t call_index_add(struct call_index *index, struct traced_thread *thread,
                        const struct merged_step *now)
{
    while (index->threads.count <= thread->number)
        vec_push(&index->threads, (struct indexed_thread){.must_cut = true});
    struct indexed_thread *indexed = &index->threads.items[thread->number];
    indexed->last_time = index->context->setup.timeless ? 0 : now->moment.time;

    struct trace_slice *slice = indexed->must_cut ? NULL : vec_last(&indexed->slices);
    if (!slice || slice->piece != now->piece ||
        slice->first_step + slice->step_count != now->index ||
        slice->step_count == (1U << SLICE_STEP_BITS) - 1) {
        record_open_calls(index, indexed, &thread->stack);
        slice = vec_push(
            &indexed->slices,
            (struct trace_slice){
                .piece = now->piece,
                .first_step = now->index,
                .time = indexed->last_time,
                .interrupted_at = thread->stack.interrupted_at,
                .open_call = thread->stack.count ? vec_last(&thread->stack)->record : NO_ID,
            });
        indexed->pid = thread->pid;
        indexed->tid = thread->tid;
        indexed->must_cut = false;
    }
    indexed->last_position = (indexed->slices.count - 1) << SLICE_STEP_BITS | slice->step_count++;
    indexed->last_moment = now->moment;
    if (!slice->has_branches && now->step->kind == STEP_BRANCH) {
        slice->has_branches = true;
        slice->first_branch_time = indexed->last_time;
    }
    if (step_makes_row(now->step)) {
        slice->has_rows = indexed->has_rows = true;
        indexed->last_row = indexed->last_position;
        indexed->call_count += now->step->to != 0;
    }
    return indexed->last_position;
}

static void end_calls(struct indexed_thread *indexed, const call_stack *stack, size_t depth,
                      bool returned)
{
    for (; depth < stack->count && stack->items[depth].record != NO_ID; depth++) {
        struct long_call *call = &indexed->long_calls.items[stack->items[depth].record];
        call->end_position = indexed->last_position + !returned;
        call->end_time = indexed->last_time;
        call->returned = returned;
        call->has_children = indexed->last_row > call->frame.position;
    }
}

void call_index_close(struct call_index *index, struct traced_thread *thread, size_t depth)
{
    end_calls(&index->threads.items[thread->number], &thread->stack, depth, true);
}

void call_index_abandon(struct call_index *index, struct traced_thread *thread)
{
    if (thread->number >= index->threads.count)
        return;
    struct indexed_thread *indexed = &index->threads.items[thread->number];
    record_open_calls(index, indexed, &thread->stack);
    end_calls(indexed, &thread->stack, 0, false);
    indexed->must_cut = true;
}

void call_index_deinit(struct call_index *index)
{
    vec_each (thread, &index->threads) {
        vec_deinit(&thread->slices);
        vec_deinit(&thread->long_calls);
    }
    vec_deinit(&index->threads);
    index->long_call_count = 0;
}
