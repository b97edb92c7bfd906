/* Walks through the code of whichever thread is on a queue, and writes down the steps. It knows
 * nothing of packets: flow.c tells it where the branches go. */
#pragma once

#include "trace/clock.h"
#include "trace/step.h"

/* Which steps are wanted, besides the events. */
enum trace_detail { DETAIL_CALLS, DETAIL_BRANCHES, DETAIL_RUNS };

/* What all decoding of one trace shares. Only the code map changes, under its own lock. */
struct trace_context {
    struct trace_setup setup;
    struct trace_queues queues;
    const struct machine *machine;
    struct code_map *code;
    uint64_t switch_address; /* of the kernel's __switch_to, or 0 */
    enum trace_detail detail;
};

enum walker_state {
    WALKER_IDLE, /* tracing is off */
    WALKER_WALKING,
    WALKER_LOST, /* after an error, until the trace gives an address */
};

struct walker {
    const struct trace_context *context;
    const struct trace_queue *queue;
    struct code_cache *cache;
    step_list *steps;
    struct trace_clock clock;

    enum walker_state state;
    uint64_t ip;
    bool is_64_bit, in_guest, in_transaction;
    bool lacks_code; /* the latest error was of that kind */
    /* Since the last sync point, so a compressed return may lead nowhere known. */
    bool missed_calls;
    unsigned budget; /* of blocks to walk before a packet must be used */

    bool has_thread;
    struct thread_state thread;
    size_t next_switch;
    uint64_t thread_check_tsc; /* the thread and its address space hold until then */

    uint64_t tsc; /* of the latest step */
    uint64_t reached_tsc, reached_cycles, reported_cycles;
    uint32_t instructions; /* not yet in a step */

    uint64_t returns[UINT8_MAX + 1]; /* a ring, as the CPU has for compressing returns */
    uint8_t return_top, return_count;
};

/* Finds the thread that runs at the clock's time. */
void walker_start(struct walker *walker);

/* Says that the code has caught up with the latest packet, so that its time now holds. */
static inline void walker_reach_packet(struct walker *walker)
{
    walker->reached_tsc = walker->clock.now;
    walker->reached_cycles = walker->clock.cycles;
}

/* Walks up to the first branch that needs a packet, and returns its block, with `ip` at its start.
 * Returns NULL on an error, or on leaving the traced range by a direct branch to EXIT (if not 0).
 */
const struct block *walk_to_decision(struct walker *walker, uint64_t exit);
/* Walks up to the instruction at ADDRESS, without running it. False on an error. */
bool walk_to_address(struct walker *walker, uint64_t address);
/* Runs a block from walk_to_decision. A TARGET of 0 is unknown. */
void walker_take(struct walker *walker, const struct block *block, uint64_t target, unsigned flags);
void walker_fall_through(struct walker *walker, const struct block *block);
bool walker_has_code(struct walker *walker, uint64_t address);
/* Where a compressed return goes, or 0. */
uint64_t walker_return_address(const struct walker *walker);

/* Adds a step of no instructions, which says where the walker is. It may be amended. */
struct step *walker_note(struct walker *walker, enum step_kind kind, uint64_t from, uint64_t to);
/* Reports the error, and is lost. BLOCK is NULL, or where the walk failed. */
void walker_fail(struct walker *walker, enum trace_error error, const struct block *block);

static inline uint64_t block_target(const struct block *block, uint64_t start)
{
    return start + block->size + (uint64_t)(int64_t)block->distance;
}
