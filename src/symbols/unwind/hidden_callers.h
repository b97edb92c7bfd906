/* The functions that ran between a call and the next frame of a stack, and left no return address:
 * those that ended in a tail call, and in a chain of frame pointers the caller of a function that
 * has made no frame. Only what is certain is given. */
#pragma once

#include "symbols/unwind/call_graph.h"

enum { MAX_HIDDEN_CALLERS = 8 };

struct hidden_caller {
    struct object *object;
    uint64_t offset;   /* after its call or jump, like a return address */
    bool site_unknown; /* it has several, and the offset is only that after its first byte */
};

/* FUNCTION at its call or jump that ends at SITE; 0 if that is not known. */
static inline struct hidden_caller hidden_caller_at(const struct code_function *function,
                                                    uint64_t site)
{
    return (struct hidden_caller){function->object, site ?: function->start + 1, !site};
}

/* Whether more callers ran than can be told. */
enum caller_gap {
    GAP_NONE,
    GAP_POSSIBLE, /* an indirect call may have entered the next function, or one that jumps there */
    GAP_CERTAIN,
};

struct hidden_callers {
    struct hidden_caller callers[MAX_HIDDEN_CALLERS]; /* outermost first */
    uint8_t count;
    uint8_t gap; /* enum caller_gap */
};

struct caller_question {
    struct code_function caller; /* its bounds may be unknown */
    struct call_site call;
    struct code_function below;
    bool skips_call; /* BELOW has made no frame, so a return address is missing too */
    struct libraries libraries;
};

struct hidden_callers find_hidden_callers(const struct caller_question *question);
