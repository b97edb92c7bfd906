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

struct hidden_callers {
    struct hidden_caller callers[MAX_HIDDEN_CALLERS]; /* outermost first */
    uint8_t count;
    bool some_missing; /* at least one more is known to have run */
};

struct caller_question {
    struct code_function caller; /* only its object is needed */
    struct call_site call;
    struct code_function below;
    bool skips_call; /* BELOW has made no frame, so a return address is missing too */
    struct libraries libraries;
};

struct hidden_callers find_hidden_callers(const struct caller_question *question);
