#include "trace/synthesis.h"

#include "trace/period.h"

enum { ERROR_TYPE_TRACE = 1, FREQUENCY_LEAD = 4 };
/* A few bytes of trace can stand for thousands of calls or instructions. Each of these limits is
 * raised by one for every byte of the trace. */
enum { MAX_KEPT_CALLS = 1 << 22, MAX_SAMPLES_AT_A_PERIOD = 1 << 19 };

struct counts {
    uint64_t instructions, cycles;
};

struct queue_state {
    struct traced_thread *thread;
    int32_t pid, tid, cpu;
    struct counts total;
    uint64_t exact_cycles; /* `total.cycles` when it was last exact */
    /* The totals when IPC was last given with each kind of sample. */
    struct counts at_branch, at_instruction, at_cycle;
    uint64_t sampled_instructions;
    uint64_t cbr;

    struct period period;
    unsigned run_done;     /* the current step's instructions that the period has counted */
    unsigned next_sampled; /* the number of the one to sample, from 1; 0 if not worked out */
};

/* A step can make several samples, each in a phase of its own. */
enum phase { PHASE_FETCH, PHASE_NOTICES, PHASE_INSTRUCTION, PHASE_CYCLES };

struct synthesis {
    struct synthesis_plan plan;
    struct step_merge *merge;
    struct queue_state *queues;
    struct traced_threads threads;
    unsigned branch_filter; /* IP_FLAG_ bits */
    size_t next_notice;
    uint64_t made;     /* samples, skipped ones included */
    uint64_t periods;  /* that have passed since their length last changed */
    size_t stack_room; /* the frames that all threads' stacks have memory for */

    struct merged_step now; /* its `step` is NULL after the last */
    enum phase phase;
    struct sample sample;
    struct sideband error;
    uint8_t raw[MAX_RAW_SIZE];
    uint64_t chain[ITRACE_MAX_DEPTH + 1];
};

static struct period period_of(const struct synthesis_plan *plan)
{
    uint64_t length = trace_period(&plan->context->setup, plan->options);
    if (!length || plan->options->unit == PERIOD_INSTRUCTIONS)
        return (struct period){.length = length ?: 1};
    return (struct period){.length = 1ULL << (63 - __builtin_clzll(length)), .in_ticks = true};
}

struct synthesis *synthesis_create(const struct synthesis_plan *plan, struct job *job)
{
    const struct trace_queues *queues = &plan->context->queues;
    struct synthesis *synthesis = NEW(struct synthesis, 1);
    synthesis->plan = *plan;
    synthesis->merge = step_merge_create(plan->context, job);
    synthesis->queues = NEW(struct queue_state, queues->list.count);
    for (size_t i = 0; i < queues->list.count; i++)
        synthesis->queues[i] = (struct queue_state){
            .cpu = queues->list.items[i].cpu, .cbr = UINT64_MAX, .period = period_of(plan)};
    if (plan->options->flags & ITRACE_CALLS)
        synthesis->branch_filter |= IP_FLAG_CALL | IP_FLAG_ASYNC | IP_FLAG_TRACE_END;
    if (plan->options->flags & ITRACE_RETURNS)
        synthesis->branch_filter |= IP_FLAG_RETURN | IP_FLAG_TRACE_BEGIN;
    synthesis->sample.id = synthesis->sample.stream_id = UINT64_MAX;
    synthesis->sample.raw = synthesis->raw;
    synthesis->sample.callchain = synthesis->chain;
    return synthesis;
}

void synthesis_destroy(struct synthesis *synthesis)
{
    if (!synthesis)
        return;
    step_merge_destroy(synthesis->merge);
    traced_threads_deinit(&synthesis->threads);
    free(synthesis->queues);
    free(synthesis);
}

static uint64_t time_now(const struct synthesis *synthesis)
{
    return synthesis->plan.context->setup.timeless ? 0 : synthesis->now.moment.time;
}

static bool is_skipped(struct synthesis *synthesis)
{
    return synthesis->made++ < synthesis->plan.options->skip;
}

static inline struct sample *begin_sample(struct synthesis *synthesis,
                                          const struct queue_state *queue,
                                          const struct event *event)
{
    const struct step *step = synthesis->now.step;
    struct sample *sample = &synthesis->sample;
    sample->event = event;
    sample->moment = synthesis->now.moment;
    sample->time = time_now(synthesis);
    sample->pid = queue->pid;
    sample->tid = queue->tid;
    sample->cpu = queue->cpu;
    sample->ip = step->from;
    sample->addr = step->to;
    sample->misc = sample->cpumode = trace_cpumode(step->from ?: step->to);
    sample->period = 1;
    sample->flags = step->flags;
    sample->call_depth = (uint32_t)queue->thread->stack.count;
    sample->insn_count = sample->cycle_count = 0;
    sample->callchain_count = sample->branch_count = sample->raw_size = sample->insn_length = 0;
    return sample;
}

/* Copies the run's instruction with this NUMBER, from 1, and goes back to its address. */
static void set_instruction(struct sample *sample, const struct step *step, unsigned number)
{
    const struct block *block = step->block;
    unsigned start = block->size - block->last_length;
    for (unsigned i = block->count; i > number; i--) {
        start -= block->data[i - 2];
        sample->ip -= i <= step->run ? block->data[i - 2] : 0;
    }
    sample->insn_length = block->data[number - 1];
    memcpy(sample->insn, block_code(block) + start, sample->insn_length);
}

static void add_history(struct synthesis *synthesis, const struct traced_thread *thread)
{
    struct sample *sample = &synthesis->sample;
    unsigned depth = synthesis->plan.options->callchain_depth;
    if (depth)
        sample->callchain_count =
            call_stack_chain(&thread->stack, sample->ip, depth, synthesis->chain);
    sample->branch_count = thread->branch_count;
    sample->branches = thread->branches ? thread->branches + thread->newest : NULL;
}

/* What ran since MARK, if the cycles are known at this point. UNDONE instructions of the step lie
 * beyond it. */
static inline struct counts counts_since(const struct synthesis *synthesis,
                                         const struct queue_state *queue, struct counts mark,
                                         unsigned undone)
{
    bool approximate = synthesis->plan.options->flags & ITRACE_APPROXIMATE_IPC;
    if (!approximate && synthesis->plan.context->setup.has_cyc &&
        (undone || !synthesis->now.step->exact_cycles))
        return (struct counts){0};
    return (struct counts){queue->total.instructions - undone - mark.instructions,
                           (approximate ? queue->total.cycles : queue->exact_cycles) - mark.cycles};
}

static inline void set_ipc(struct sample *sample, struct counts *mark, struct counts since)
{
    if (!since.cycles)
        return;
    mark->instructions += sample->insn_count = since.instructions;
    mark->cycles += sample->cycle_count = since.cycles;
}

/* Counts the step's instructions up to the next one to sample. False if there is none, for now. */
static bool find_sampled_instruction(const struct merged_step *now, struct queue_state *queue)
{
    const struct step *step = now->step;
    if (queue->run_done == step->run)
        return false;
    if (!queue->next_sampled) {
        uint64_t left = period_instructions_left(&queue->period, step->run_tsc + queue->run_done);
        queue->next_sampled = queue->run_done + (unsigned)MIN(left, UINT8_MAX);
    }
    if (queue->next_sampled + now->is_lead_up > step->run)
        return false;
    queue->run_done = queue->next_sampled;
    queue->next_sampled = 0;
    period_restart(&queue->period, step->run_tsc + queue->run_done);
    return true;
}

static void count_period(struct synthesis *synthesis)
{
    const struct trace_queues *queues = &synthesis->plan.context->queues;
    if (!synthesis->plan.may_widen_period ||
        ++synthesis->periods < MAX_SAMPLES_AT_A_PERIOD + queues->size)
        return;
    synthesis->periods = 0;
    for (size_t i = 0; i < queues->list.count; i++) {
        struct period *period = &synthesis->queues[i].period;
        period->length = period->length << 1 ?: period->length;
    }
}

static bool make_periodic_sample(struct synthesis *synthesis, struct queue_state *queue,
                                 bool of_cycles)
{
    const struct trace_events *events = synthesis->plan.events;
    const struct event *event = of_cycles ? events->cycles : events->instructions;
    const struct step *step = synthesis->now.step;
    unsigned undone = step->run - queue->run_done;
    struct counts *mark = of_cycles ? &queue->at_cycle : &queue->at_instruction;
    struct counts since = counts_since(synthesis, queue, *mark, undone);
    if (!event || (of_cycles && !since.cycles) || is_skipped(synthesis))
        return false;
    struct sample *sample = begin_sample(synthesis, queue, event);
    set_instruction(sample, step, queue->run_done);
    if (undone) {
        sample->addr = 0;
        sample->flags &= IP_FLAG_IN_TX;
    }
    set_ipc(sample, mark, since);
    if (of_cycles) {
        sample->period = since.cycles;
    } else {
        sample->period = queue->total.instructions - undone - queue->sampled_instructions;
        queue->sampled_instructions += sample->period;
    }
    add_history(synthesis, queue->thread);
    return true;
}

static void abandon_calls(struct synthesis *synthesis, struct traced_thread *thread)
{
    if (synthesis->plan.calls)
        call_index_abandon(synthesis->plan.calls, thread);
    thread->stack.count = 0;
}

static void enter_call(struct synthesis *synthesis, call_stack *stack, uint64_t position)
{
    const struct synthesis_plan *plan = &synthesis->plan;
    size_t room = stack->capacity;
    vec_push(stack, call_frame_of(synthesis->now.step, time_now(synthesis), position));
    synthesis->stack_room += stack->capacity - room;
    size_t kept = synthesis->stack_room + (plan->calls ? plan->calls->long_call_count : 0);
    if (kept > MAX_KEPT_CALLS + plan->context->queues.size)
        plan->losses->has_too_many_calls = true;
}

static bool take_branch(struct synthesis *synthesis, struct queue_state *queue, uint64_t position)
{
    const struct step *step = synthesis->now.step;
    struct traced_thread *thread = queue->thread;
    if (step->flags & CALL_STACK_FLAGS) {
        size_t depth = call_stack_depth_after(&thread->stack, step);
        if (synthesis->plan.calls)
            call_index_close(synthesis->plan.calls, thread, depth);
        thread->stack.count = depth;
        if (step_is_call(step))
            enter_call(synthesis, &thread->stack, position);
    }
    if (step->flags & IP_FLAG_TRACE_END)
        queue->period.running = false;
    if (synthesis->plan.options->branch_stack_depth)
        traced_thread_remember(thread, step, synthesis->plan.options->branch_stack_depth);

    const struct event *event = synthesis->plan.events->by_step[STEP_BRANCH];
    if (!event || (synthesis->branch_filter && !(step->flags & synthesis->branch_filter)) ||
        is_skipped(synthesis))
        return false;
    struct sample *sample = begin_sample(synthesis, queue, event);
    if (step->run)
        set_instruction(sample, step, step->run);
    sample->call_depth += !!(step->flags & IP_FLAG_RETURN);
    set_ipc(sample, &queue->at_branch, counts_since(synthesis, queue, queue->at_branch, 0));
    return true;
}

static bool make_event_sample(struct synthesis *synthesis, struct queue_state *queue)
{
    const struct step *step = synthesis->now.step;
    const struct event *event = synthesis->plan.events->by_step[step->kind];
    if (!event)
        return false;
    if (step->kind == STEP_CBR) {
        /* The frequency still holds after the skipped samples, so it is given just before. */
        if (step->payload == queue->cbr ||
            synthesis->made + FREQUENCY_LEAD < synthesis->plan.options->skip)
            return false;
        queue->cbr = step->payload;
    } else if (is_skipped(synthesis)) {
        return false;
    }
    struct sample *sample = begin_sample(synthesis, queue, event);
    if (step->kind != STEP_TRANSACTION)
        sample->raw_size = trace_raw_data(&synthesis->plan.context->setup, step, synthesis->raw);
    add_history(synthesis, queue->thread);
    return true;
}

static bool make_error(struct synthesis *synthesis, enum trace_error code,
                       const struct trace_notice *where, const struct step *step)
{
    unsigned flags = synthesis->plan.options->flags;
    if (!losses_add(synthesis->plan.losses, code,
                    step && step->block ? step->block->object : NULL) ||
        !(flags & ITRACE_ERRORS) || (code == TRACE_OVERFLOW && flags & ITRACE_NO_OVERFLOW_ERRORS) ||
        (code == TRACE_LOST_DATA && flags & ITRACE_NO_LOSS_ERRORS))
        return false;
    uint64_t time = step ? time_now(synthesis) : where->moment.time;
    synthesis->error = (struct sideband){
        .type = RECORD_AUXTRACE_ERROR,
        .moment = where->moment,
        .event = synthesis->plan.context->setup.event,
        .time = time,
        .pid = where->pid,
        .tid = where->tid,
        .cpu = where->cpu,
        .auxtrace_error = {ERROR_TYPE_TRACE, code, where->cpu, where->pid, where->tid,
                           step ? step->from : 0, time, trace_error_message(code)},
    };
    return true;
}

/* Applies the notices that are due, up to one that makes an error. */
static bool take_notices(struct synthesis *synthesis)
{
    const struct trace_queues *queues = &synthesis->plan.context->queues;
    while (synthesis->next_notice < queues->notices.count) {
        const struct trace_notice *notice = &queues->notices.items[synthesis->next_notice];
        if (synthesis->now.step && moment_before(synthesis->now.moment, notice->moment))
            break;
        synthesis->next_notice++;
        struct traced_thread *thread = traced_thread_find(&synthesis->threads, notice->tid);
        if (thread && !notice->is_loss)
            abandon_calls(synthesis, thread);
        if (notice->is_loss && make_error(synthesis, TRACE_LOST_DATA, notice, NULL))
            return true;
    }
    return false;
}

static void change_thread(struct synthesis *synthesis, struct queue_state *queue)
{
    const struct merged_step *now = &synthesis->now;
    queue->pid = (int32_t)now->step->to;
    queue->tid = (int32_t)now->step->payload;
    queue->thread = traced_thread_get(&synthesis->threads, queue->tid, queue->cpu);
    queue->thread->pid = queue->pid;
    /* What was called and what returned during a gap is unknown. */
    const struct trace_queues *queues = &synthesis->plan.context->queues;
    if (!now->index && queues->pieces.items[now->piece].after_gap &&
        now->piece != queues->list.items[now->queue].first_piece) {
        abandon_calls(synthesis, queue->thread);
        queue->thread->branch_count = 0;
    }
}

/* A step's instructions are counted when it first comes, and its cycles at its end. */
static inline void count_step(struct synthesis *synthesis, struct queue_state *queue)
{
    const struct merged_step *now = &synthesis->now;
    const struct step *step = now->step;
    if (now->is_lead_up || step->run <= 1 || synthesis->plan.context->detail != DETAIL_RUNS)
        queue->total.instructions += step->instructions;
    if (now->is_lead_up)
        return;
    queue->total.cycles += step->cycles;
    if (step->exact_cycles)
        queue->exact_cycles = queue->total.cycles;
    if (step->kind == STEP_THREAD)
        change_thread(synthesis, queue);
}

/* Returns whether it made a sample. */
static inline bool finish_step(struct synthesis *synthesis, struct queue_state *queue)
{
    const struct synthesis_plan *plan = &synthesis->plan;
    const struct step *step = synthesis->now.step;
    queue->period.elapsed += step->run - queue->run_done;
    queue->run_done = queue->next_sampled = 0;
    if (plan->block_times)
        block_times_add(plan->block_times, synthesis->now.queue, step);
    uint64_t position =
        plan->calls ? call_index_add(plan->calls, queue->thread, &synthesis->now) : 0;
    if (step->kind == STEP_BRANCH)
        return take_branch(synthesis, queue, position);
    return step->kind >= STEP_TRANSACTION && make_event_sample(synthesis, queue);
}

static bool finish_error(struct synthesis *synthesis, const struct queue_state *queue)
{
    const struct merged_step *now = &synthesis->now;
    struct trace_notice where = {now->moment, queue->pid, queue->tid, queue->cpu, false};
    return make_error(synthesis, (enum trace_error)now->step->payload, &where, now->step);
}

enum outcome { MADE_NOTHING, MADE_SAMPLE, MADE_ERROR, MADE_ALL };

static inline enum outcome run_phase(struct synthesis *synthesis)
{
    struct merged_step *now = &synthesis->now;
    if (synthesis->phase == PHASE_FETCH) {
        if (synthesis->plan.losses->has_too_many_calls || !step_merge_next(synthesis->merge, now))
            now->step = NULL;
        synthesis->phase = PHASE_NOTICES;
    }
    struct queue_state *queue = &synthesis->queues[now->queue];
    if (synthesis->phase == PHASE_NOTICES) {
        if (take_notices(synthesis))
            return MADE_ERROR;
        if (!now->step)
            return MADE_ALL;
        count_step(synthesis, queue);
        synthesis->phase = PHASE_INSTRUCTION;
    }
    if (synthesis->phase == PHASE_CYCLES) {
        synthesis->phase = PHASE_INSTRUCTION;
        return make_periodic_sample(synthesis, queue, true) ? MADE_SAMPLE : MADE_NOTHING;
    }
    if (synthesis->plan.context->detail == DETAIL_RUNS && find_sampled_instruction(now, queue)) {
        synthesis->phase = PHASE_CYCLES;
        count_period(synthesis);
        return make_periodic_sample(synthesis, queue, false) ? MADE_SAMPLE : MADE_NOTHING;
    }
    synthesis->phase = PHASE_FETCH;
    if (now->is_lead_up)
        return MADE_NOTHING;
    if (finish_step(synthesis, queue))
        return MADE_SAMPLE;
    return now->step->kind == STEP_ERROR && finish_error(synthesis, queue) ? MADE_ERROR
                                                                           : MADE_NOTHING;
}

bool synthesis_next(struct synthesis *synthesis, const struct sample **sample,
                    const struct sideband **error)
{
    enum outcome outcome;
    do
        outcome = run_phase(synthesis);
    while (outcome == MADE_NOTHING);
    *sample = outcome == MADE_SAMPLE ? &synthesis->sample : NULL;
    *error = outcome == MADE_ERROR ? &synthesis->error : NULL;
    if (outcome == MADE_ALL)
        vec_each (thread, &synthesis->threads.list)
            abandon_calls(synthesis, *thread);
    return outcome != MADE_ALL;
}
