#include "trace/walker.h"

enum {
    /* The kernel records a switch a little before it makes it, but a trace's clock lags. */
    SWITCH_SLACK_NANOSECONDS = 50000,
};

static struct moment moment_now(const struct walker *walker)
{
    return trace_moment(&walker->context->setup, walker->queue, walker->tsc);
}

static const struct trace_switch *upcoming_switch(const struct walker *walker)
{
    const struct trace_queue *queue = walker->queue;
    return walker->next_switch < queue->switches.count ? &queue->switches.items[walker->next_switch]
                                                       : NULL;
}

/* Takes up the thread of the latest switch passed, and notes until when nothing will change. */
static void look_up_thread(struct walker *walker)
{
    const struct trace_context *context = walker->context;
    struct moment now = moment_now(walker);
    int32_t pid = -1, tid = context->setup.follows_switches ? -1 : walker->queue->tid;
    if (!context->setup.per_cpu) {
        tid = walker->queue->tid;
    } else if (walker->next_switch) {
        pid = walker->queue->switches.items[walker->next_switch - 1].pid;
        tid = walker->queue->switches.items[walker->next_switch - 1].tid;
    }
    if (pid == -1 && tid != -1)
        pid = machine_pid_of(context->machine, tid, now);
    if (!walker->has_thread || tid != walker->thread.tid || pid != walker->thread.pid)
        vec_push(walker->steps, (struct step){.kind = STEP_THREAD,
                                              .tsc = walker->tsc,
                                              .to = (uint32_t)pid,
                                              .payload = (uint32_t)tid});
    walker->thread = machine_thread(context->machine, pid, tid, now);
    walker->thread.pid = pid;
    walker->thread.tid = tid;
    walker->has_thread = true;

    const struct trace_switch *upcoming = upcoming_switch(walker);
    uint64_t until = MIN(walker->thread.until.time, upcoming ? upcoming->time : UINT64_MAX);
    /* Early rather than late, whatever the rounding. */
    uint64_t ticks = until > now.time
                         ? trace_ticks_in(&context->setup, MIN(until - now.time - 1, UINT32_MAX))
                         : 0;
    walker->thread_check_tsc = context->setup.timeless ? UINT64_MAX : walker->tsc + ticks;
}

static void follow_switches(struct walker *walker)
{
    uint64_t time = moment_now(walker).time;
    for (const struct trace_switch *next; (next = upcoming_switch(walker)) && next->time <= time;)
        walker->next_switch++;
    look_up_thread(walker);
}

void walker_start(struct walker *walker)
{
    walker_reach_packet(walker);
    walker->tsc = walker->clock.now;
    walker->reported_cycles = walker->clock.cycles;

    uint64_t time = moment_now(walker).time;
    for (size_t high = walker->queue->switches.count; walker->next_switch < high;) {
        size_t middle = (walker->next_switch + high) / 2;
        if (walker->queue->switches.items[middle].time <= time)
            walker->next_switch = middle + 1;
        else
            high = middle;
    }
    look_up_thread(walker);
}

/* In a traced kernel, the thread changes where the code says so, and not by the clock. */
static void switch_by_code(struct walker *walker)
{
    const struct trace_switch *next = upcoming_switch(walker);
    if (next && next->time <= moment_now(walker).time + SWITCH_SLACK_NANOSECONDS) {
        walker->next_switch++;
        look_up_thread(walker);
    }
}

static inline struct step *add_step(struct walker *walker, enum step_kind kind, uint64_t from,
                                    uint64_t to)
{
    /* Timing packets are scarce, and entering a process too early would miss its new mappings. */
    bool estimated =
        kind == STEP_ERROR || ((!from || from >= KERNEL_START) && to && to < KERNEL_START);
    walker->tsc =
        estimated ? clock_estimate(&walker->clock) : MAX(walker->tsc, walker->reached_tsc);
    if (walker->tsc >= walker->thread_check_tsc &&
        (!walker->context->switch_address || estimated || from < KERNEL_START))
        follow_switches(walker);

    vec_reserve(walker->steps, 1);
    struct step *step = &walker->steps->items[walker->steps->count++];
    *step = (struct step){
        .tsc = walker->tsc,
        .from = from,
        .to = to,
        .instructions = walker->instructions,
        .cycles = (uint32_t)MIN(walker->reached_cycles - walker->reported_cycles, UINT32_MAX),
        .kind = kind,
        .sets_time = estimated,
    };
    walker->instructions = 0;
    walker->reported_cycles = walker->reached_cycles;
    return step;
}

static inline void claim_cycles(struct walker *walker, struct step *step)
{
    if (step)
        step->exact_cycles = walker->clock.cycles_fresh;
    walker->clock.cycles_fresh = false;
}

/* A jump that nobody asked for needs no step, unless its time decides the order of queues or
 * threads. */
static inline bool can_omit_jump(const struct walker *walker)
{
    const struct trace_context *context = walker->context;
    if (context->detail != DETAIL_CALLS)
        return false;
    return walker->reached_tsc <= walker->tsc ||
           (context->setup.has_cyc && context->queues.list.count == 1 &&
            walker->reached_tsc < walker->thread_check_tsc);
}

/* Runs the block's first COUNT instructions, of which the last is at LAST. */
static inline struct step *run(struct walker *walker, const struct block *block, unsigned count,
                               uint64_t last, enum step_kind kind, uint64_t to)
{
    uint64_t run_tsc = walker->clock.now + walker->clock.instructions;
    walker->clock.instructions += count;
    walker->instructions += count;
    if (kind == STEP_RUN && walker->context->detail != DETAIL_RUNS)
        return NULL;
    struct step *step = add_step(walker, kind, last, to);
    step->block = block;
    step->run = (uint8_t)count;
    step->run_tsc = run_tsc;
    step->flags =
        (count == block->count ? block->flags : 0) | (walker->in_transaction ? IP_FLAG_IN_TX : 0);
    return step;
}

static inline struct step *run_straight(struct walker *walker, const struct block *block)
{
    walker->ip += block->size;
    return run(walker, block, block->count, walker->ip - block->last_length, STEP_RUN, 0);
}

/* Returns NULL if the branch needs no step. */
static inline struct step *run_branch(struct walker *walker, const struct block *block,
                                      uint64_t target, unsigned flags)
{
    uint64_t end = walker->ip + block->size;
    bool switches =
        target && target == walker->context->switch_address && block->exit != EXIT_CONDITIONAL;
    flags |= block->flags;
    walker->ip = target;
    if (!(flags & ~(IP_FLAG_BRANCH | IP_FLAG_CONDITIONAL)) && !switches && can_omit_jump(walker))
        return run(walker, block, block->count, 0, STEP_RUN, 0);
    if (block->exit == EXIT_RETURN && walker->return_count) {
        walker->return_top--;
        walker->return_count--;
    } else if (block->flags == (IP_FLAG_BRANCH | IP_FLAG_CALL) &&
               (block->exit != EXIT_DIRECT || block->distance)) {
        walker->returns[++walker->return_top] = end;
        walker->return_count += walker->return_count < UINT8_MAX;
    }
    run(walker, block, block->count, end - block->last_length, STEP_BRANCH, target)->flags |= flags;
    size_t index = walker->steps->count - 1;
    if (switches)
        switch_by_code(walker);
    return &walker->steps->items[index];
}

void walker_take(struct walker *walker, const struct block *block, uint64_t target, unsigned flags)
{
    walker_reach_packet(walker);
    claim_cycles(walker, run_branch(walker, block, target, flags));
}

void walker_fall_through(struct walker *walker, const struct block *block)
{
    walker_reach_packet(walker);
    claim_cycles(walker, run_straight(walker, block));
}

uint64_t walker_return_address(const struct walker *walker)
{
    return walker->return_count ? walker->returns[walker->return_top] : 0;
}

struct step *walker_note(struct walker *walker, enum step_kind kind, uint64_t from, uint64_t to)
{
    struct step *step = add_step(walker, kind, from, to);
    claim_cycles(walker, step);
    return step;
}

/* Runs the instructions that start before ADDRESS. Returns whether one starts right there. */
static bool run_up_to(struct walker *walker, const struct block *block, uint64_t address)
{
    unsigned count = 0;
    while (walker->ip != address && count + 1 < block->count)
        walker->ip += block->data[count++];
    if (count)
        run(walker, block, count, walker->ip - block->data[count - 1], STEP_RUN, 0);
    return walker->ip == address;
}

void walker_fail(struct walker *walker, enum trace_error error, const struct block *block)
{
    if (block && block->count)
        run_up_to(walker, block, 0);
    walker_reach_packet(walker);
    struct step *step = add_step(walker, STEP_ERROR, walker->ip, 0);
    step->payload = error;
    step->block = block;
    walker->state = WALKER_LOST;
    walker->lacks_code = error == TRACE_NO_CODE;
    walker->missed_calls = true;
    walker->return_count = 0;
}

static const struct block *find_block(struct walker *walker, uint64_t address)
{
    static const struct block guest_code;
    struct code_request request = {&walker->thread, address, moment_now(walker).time,
                                   walker->is_64_bit};
    return walker->in_guest ? &guest_code
                            : code_find(walker->context->code, walker->cache, &request);
}

bool walker_has_code(struct walker *walker, uint64_t address)
{
    return find_block(walker, address)->count;
}

static inline const struct block *next_block(struct walker *walker)
{
    const struct block *block =
        code_recall(walker->cache, &walker->thread, walker->ip, walker->is_64_bit);
    if (!block || walker->in_guest)
        block = find_block(walker, walker->ip);
    if (block->count && walker->budget--)
        return block;
    walker_fail(walker, block->count ? TRACE_ENDLESS_LOOP : TRACE_NO_CODE,
                block->count ? NULL : block);
    return NULL;
}

/* Gets past a block that needs no packet. A branch to itself would never need one. */
static inline void pass(struct walker *walker, const struct block *block)
{
    uint64_t target = block_target(block, walker->ip);
    if (block->exit == EXIT_FALL) {
        run_straight(walker, block);
        return;
    }
    if (target == walker->ip)
        walker->budget = MIN(walker->budget, 1);
    run_branch(walker, block, target, 0);
}

const struct block *walk_to_decision(struct walker *walker, uint64_t exit)
{
    const struct block *block;
    while ((block = next_block(walker)) && block->exit <= EXIT_DIRECT) {
        if (exit && block->exit == EXIT_DIRECT && block_target(block, walker->ip) == exit) {
            walker_take(walker, block, exit, IP_FLAG_TRACE_END);
            return NULL;
        }
        pass(walker, block);
    }
    return block;
}

bool walk_to_address(struct walker *walker, uint64_t address)
{
    while (walker->ip != address) {
        const struct block *block = next_block(walker);
        if (!block)
            return false;
        if (address - walker->ip >= block->size && block->exit <= EXIT_DIRECT) {
            pass(walker, block);
        } else if (!run_up_to(walker, block, address)) {
            walker_fail(walker, TRACE_MISMATCH, NULL);
            return false;
        }
    }
    return true;
}
