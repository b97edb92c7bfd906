#include "script/database/call_rows.h"

/* The column `flags`. */
enum { CALL_UNSEEN = 1, RETURN_UNSEEN = 2, BY_JUMP = 4 };

/* A return is sought no deeper, so that those which match nothing stay cheap. */
enum { MAX_SKIPPED_CALLS = 4096 };

struct open_call {
    call_path path;
    uint64_t symbol, return_address;
    uint64_t time, sample;
    uint64_t id; /* 0 until its row or a callee's needs it */
    struct branch_counts before;
    uint8_t flags;
    bool is_in_kernel, left_the_trace;
};

/* One branch being taken. */
struct step {
    struct call_rows *rows;
    struct call_stack *stack;
    const struct exported_branch *branch; /* NULL at the end */
};

static bool is_kernel(uint64_t address)
{
    return address >> 63;
}

static struct open_call *innermost(const struct step *step)
{
    return step->stack->calls.count ? vec_last(&step->stack->calls) : NULL;
}

static struct open_call *open_call(const struct step *step, uint64_t symbol, uint64_t address,
                                   uint8_t flags)
{
    const struct open_call *caller = innermost(step);
    return vec_push(
        &step->stack->calls,
        {code_rows_path(step->rows->code, caller ? caller->path : NO_PATH, symbol, address), symbol,
         .time = step->branch->sample->time, step->branch->id, .before = step->stack->counts, flags,
         is_kernel(address)});
}

static uint64_t id_of(struct call_rows *rows, struct open_call *call)
{
    return !call ? 0 : call->id ?: (call->id = ++rows->last_id);
}

static void close_call(const struct step *step, uint8_t flags)
{
    struct call_stack *stack = step->stack;
    struct code_rows *code = step->rows->code;
    struct open_call *call = &stack->calls.items[--stack->calls.count];
    uint64_t path = code_rows_path_id(code, call->path), id = id_of(step->rows, call);
    ADD_ROW(code->sink, "call_return_table", NUMBER_CELL(id), NUMBER_CELL(stack->thread),
            NUMBER_CELL(stack->comm), NUMBER_CELL(path), NUMBER_CELL(call->time),
            NUMBER_CELL(stack->last_time),
            NUMBER_CELL(stack->counts.branches - call->before.branches), NUMBER_CELL(call->sample),
            NUMBER_CELL(step->branch ? step->branch->id : 0),
            NUMBER_CELL(code_rows_parent_id(code, call->path)), NUMBER_CELL(call->flags | flags),
            NUMBER_CELL(id_of(step->rows, innermost(step))),
            NUMBER_CELL(stack->counts.instructions - call->before.instructions),
            NUMBER_CELL(stack->counts.cycles - call->before.cycles));
}

static void leave_kernel(const struct step *step)
{
    while (innermost(step) && innermost(step)->is_in_kernel)
        close_call(step, RETURN_UNSEEN);
}

static void take_call(const struct step *step)
{
    const struct sample *sample = step->branch->sample;
    uint64_t next = sample->ip + sample->insn_length;
    /* A call of the next instruction only finds out where it is. */
    if (!sample->ip || !sample->addr || sample->addr == next)
        return;
    struct open_call *call = open_call(step, step->branch->to.symbol, sample->addr, 0);
    call->return_address = next;
    call->left_the_trace = sample->flags & IP_FLAG_TRACE_END;
}

static bool return_to_caller(const struct step *step)
{
    const __auto_type calls = &step->stack->calls;
    if (calls->count == 1 && calls->items->symbol == step->branch->from.symbol) {
        close_call(step, 0);
        return true;
    }
    for (size_t skipped = 0; skipped < MIN(calls->count, MAX_SKIPPED_CALLS); skipped++) {
        const struct open_call *call = vec_last(calls) - skipped;
        if (call->return_address != step->branch->sample->addr || call->flags & BY_JUMP)
            continue;
        while (skipped--)
            close_call(step, RETURN_UNSEEN);
        close_call(step, 0);
        return true;
    }
    return false;
}

/* A return whose call lies before the trace, or which is really a jump. */
static void take_stray_return(const struct step *step)
{
    const struct exported_branch *branch = step->branch;
    const struct sample *sample = branch->sample;
    if (!is_kernel(sample->ip) || !is_kernel(sample->addr))
        leave_kernel(step);
    const struct open_call *call = innermost(step);
    bool is_in_it = call && call->symbol == branch->from.symbol;
    if (is_in_it && step->stack->calls.count == 1)
        close_call(step, 0);
    if (!innermost(step) && (is_in_it || is_kernel(sample->ip))) {
        open_call(step, branch->to.symbol, sample->addr, CALL_UNSEEN);
    } else if (is_in_it) {
        open_call(step, branch->to.symbol, sample->addr, BY_JUMP);
    } else {
        open_call(step, branch->to.symbol, sample->addr, CALL_UNSEEN);
        open_call(step, branch->from.symbol, sample->ip, CALL_UNSEEN);
        close_call(step, 0);
    }
}

/* A retpoline calls into itself, and then returns to the true target. It is shown as a call of that
 * target, or as nothing where it jumps within the function. */
static bool take_retpoline(const struct step *step)
{
    const struct exported_branch *branch = step->branch;
    const __auto_type calls = &step->stack->calls;
    if (!branch->is_from_thunk || calls->count < 3 ||
        vec_last(calls)->return_address == branch->sample->addr ||
        vec_last(calls)[-1].symbol != branch->from.symbol)
        return false;
    calls->count -= 2;
    struct open_call thunk = calls->items[calls->count];
    if (vec_last(calls)->symbol != branch->to.symbol || !branch->to.offset) {
        thunk.symbol = branch->to.symbol;
        thunk.path = code_rows_path(step->rows->code, vec_last(calls)->path, thunk.symbol,
                                    branch->sample->addr);
        vec_push(calls, thunk);
    }
    return true;
}

static void take_return(const struct step *step)
{
    const struct sample *sample = step->branch->sample;
    if (!sample->addr && sample->flags & (IP_FLAG_SYSCALLRET | IP_FLAG_INTERRUPT))
        leave_kernel(step);
    else if (sample->addr && sample->ip && !take_retpoline(step) && !return_to_caller(step))
        take_stray_return(step);
}

/* Time outside the trace is shown as a call of nothing. */
static void take_other(const struct step *step)
{
    const struct exported_branch *branch = step->branch;
    uint32_t flags = branch->sample->flags;
    if (flags & IP_FLAG_TRACE_BEGIN) {
        if (innermost(step) && innermost(step)->left_the_trace)
            close_call(step, 0);
    } else if (flags & IP_FLAG_TRACE_END) {
        if (!innermost(step) ||
            (step->stack->calls.count == 1 && innermost(step)->sample == branch->id))
            return;
        struct open_call *gap = open_call(step, 0, 0, 0);
        gap->return_address = branch->sample->ip + branch->sample->insn_length;
        gap->left_the_trace = true;
    } else if (flags & IP_FLAG_BRANCH && branch->to.symbol && !branch->to.offset &&
               branch->to.symbol != branch->from.symbol) {
        open_call(step, branch->to.symbol, branch->sample->addr, BY_JUMP);
    }
}

void call_rows_take(struct call_rows *rows, struct call_stack *stack,
                    const struct exported_branch *branch)
{
    const struct sample *sample = branch->sample;
    struct step step = {rows, stack, branch};
    if (stack->comm != branch->comm && sample->pid == sample->tid) /* it has called exec */
        call_rows_finish(rows, stack);
    if (!stack->calls.count) {
        stack->thread = branch->thread;
        stack->comm = branch->comm;
        if (sample->ip || sample->addr)
            open_call(&step, (sample->ip ? branch->from : branch->to).symbol,
                      sample->ip ?: sample->addr, CALL_UNSEEN);
    }
    stack->counts.branches++;
    stack->counts.instructions += sample->insn_count;
    stack->counts.cycles += sample->cycle_count;
    stack->last_time = sample->time;
    (sample->flags & IP_FLAG_CALL     ? take_call
     : sample->flags & IP_FLAG_RETURN ? take_return
                                      : take_other)(&step);
}

void call_rows_finish(struct call_rows *rows, struct call_stack *stack)
{
    while (stack->calls.count)
        close_call(&(struct step){rows, stack}, RETURN_UNSEEN);
    vec_deinit(&stack->calls);
}
