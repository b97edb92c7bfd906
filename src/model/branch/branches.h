/* The branch stacks of a selection's samples, folded into counts. An edge is one branch from one
 * place to another. A block is the straight run between two neighbouring entries of a stack: from
 * the older one's target to the newer one's source, both included, in the newer one's cycles.
 *
 * Places are frames of the profile, so each knows its object, offset and function. */
#pragma once

#include "model/filter/selection.h"
#include "model/keys/sort_key.h"
#include "model/machine/branch_history.h"

struct branch_edge {
    context_id context;
    frame_id from, to;
    frame_id block_start; /* of the block that this branch ended, or NO_ID */
    /* For an end without a symbol, tells apart the places where processes mapped its object. */
    uint32_t from_mapping, to_mapping;
    uint16_t cycles; /* since the branch before; 0 if not timed */
    bool mispredicted, predicted, in_transaction, aborted, not_taken;
    uint64_t count;
};

/* Only from recordings of branches of any type, and only with both ends in one function, in order.
 * Whether the code between them can run straight through is left to whoever disassembles it. */
struct branch_block {
    function_id function;
    frame_id first, last;
    uint64_t count;               /* how often it ran, timed or not */
    uint64_t timed;               /* how many of those runs took more than zero cycles */
    uint64_t cycles;              /* their sum */
    uint64_t taken, mispredicted; /* of the runs, by the branch that ended them */
    uint16_t min_cycles, max_cycles;
};

struct branches {
    struct branch_edge *edges;
    struct branch_block *blocks; /* by function, then by the offsets of their last and first */
    size_t edge_count, block_count;
    uint64_t cycles; /* of all entries */
    /* The cycles and entries that absolute percentages count though the filters dropped them. */
    struct cost unselected;
};

/* The profile must have been loaded with its samples, and the series must name its event.
 * NULL if cancelled. */
struct branches *branches_create(const struct selection *selection, struct series series,
                                 struct job *job);
void branches_destroy(struct branches *branches);

const struct branch_block *branches_blocks_of(const struct branches *branches, function_id function,
                                              size_t *count);

bool recording_has_branches(const struct recording *recording);
bool profile_has_branches(const struct profile *profile);
/* Whether there can be blocks: from branch stacks, or from a hardware trace. */
bool profile_may_be_timed(const struct profile *profile);

/* The sort keys of branch mode when none are given. */
#define BRANCH_SORT_ORDER "comm,dso_from,symbol_from,symbol_to,cycles"
