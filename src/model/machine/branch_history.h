/* --branch-history: a sample's last branches in place of its innermost callers, so that a callchain
 * shows the very path that led to the sample. Repeats of a loop are folded into one. */
#pragma once

#include "model/machine/stack_reader.h"

/* Whether the event's samples hold branches, and not a call stack in their place. */
bool event_has_branches(const struct event *event);

/* What is known of one frame of a history, or of many added up. */
struct history_counts {
    uint64_t arrivals, predicted, mispredicted, aborted; /* of branches to here */
    uint64_t departures, cycles;                         /* of branches from here */
    uint64_t loops, iterations, iteration_cycles;        /* of the repeats that were folded */
};

/* Room for one sample's history. Zeroed is empty. */
struct branch_history {
    VEC(struct stack_entry) entries;
    VEC(struct history_counts) counts; /* for each entry */
};

/* The sampled address, each branch's target and source from the newest on, and then the callers in
 * CHAIN whose calls are not among those branches. Valid until the next call. */
struct raw_stack branch_history_stack(struct branch_history *history, const struct sample *sample,
                                      const struct thread_state *thread, struct raw_stack chain);
void branch_history_deinit(struct branch_history *history);
