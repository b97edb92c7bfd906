/* The table of calls: pairs the calls and returns among one thread's branches. */
#pragma once

#include "script/database/code_rows.h"

struct branch_counts {
    uint64_t branches, instructions, cycles;
};

/* Zeroed is empty. */
struct call_stack {
    VEC(struct open_call) calls;
    uint64_t thread, comm, last_time;
    struct branch_counts counts;
};

struct call_rows {
    struct code_rows *code;
    uint64_t last_id;
};

/* A branch sample, with the ids of its rows. */
struct exported_branch {
    const struct sample *sample;
    uint64_t id, thread, comm;
    struct code_ids from, to;
    bool is_from_thunk; /* a retpoline's */
};

void call_rows_take(struct call_rows *rows, struct call_stack *stack,
                    const struct exported_branch *branch);
/* Adds the rows of the calls that have not returned, and frees the stack. */
void call_rows_finish(struct call_rows *rows, struct call_stack *stack);
