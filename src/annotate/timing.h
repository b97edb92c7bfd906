/* IPC, cycles and branch outcomes of one function, from the blocks of its branch stacks.
 *
 * A block counts if it starts and ends on instructions and has no call, return or unconditional
 * jump before its last one: hardware sometimes repeats or drops an entry. IPC is the instructions
 * of the timed blocks over their cycles; coverage is the share of instructions in any of them. */
#pragma once

#include "annotate/function_code.h"
#include "model/branch/branches.h"

struct instruction_timing {
    /* Of the blocks that hold the instruction: */
    uint64_t runs;                 /* timed or not */
    uint64_t instructions, cycles; /* the timed ones */
    /* Of the blocks that end at it: */
    uint64_t taken, mispredicted;
    uint64_t timed_ends, end_cycles;
    uint16_t min_cycles, max_cycles;
};

struct timing {
    struct instruction_timing *instructions; /* NULL if no block counts */
    bool is_timed;
    bool is_traced;       /* from a hardware trace, which knows neither mispredictions nor ranges of
                             cycles */
    double ipc, coverage; /* the latter in percent */
};

/* The blocks of FUNCTION that lie in CODE's object. */
void timing_init(struct timing *timing, const struct function_code *code,
                 const struct profile *profile, const struct branches *branches,
                 function_id function);
void timing_deinit(struct timing *timing);

/* For the report's symbol column. False if the function has no timed block, or no code. */
bool function_ipc(struct annotator *annotator, const struct profile *profile,
                  const struct branches *branches, function_id function, double *ipc,
                  double *coverage);
