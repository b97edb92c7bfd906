/* The stack that most of some time went through, found frame by frame from the inside out. */
#pragma once

#include "model/filter/selection.h"

struct weighed_stack {
    struct bucket bucket;
    uint64_t time;
};

/* Zeroed is empty. */
struct stack_weights {
    struct intern_table places;
    VEC(struct weighed_stack) list;
    uint64_t total;
};

/* A wait's stack starts at the code that waited. */
void stack_weights_add(struct stack_weights *weights, const struct profile *profile,
                       bucket_id bucket, uint64_t time);
void stack_weights_deinit(struct stack_weights *weights);

struct stack_step {
    function_id function;
    uint64_t time; /* through it and all steps before it */
};

typedef VEC(struct stack_step) main_stack;

/* From the innermost frame of START on, or of any function if that is NO_ID. It ends where the time
 * scatters among the callers. For the caller to free. */
main_stack main_stack_of(const struct selection *selection, const struct stack_weights *weights,
                         function_id start, struct job *job);
