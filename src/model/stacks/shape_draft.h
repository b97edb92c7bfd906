/* A shape in the making: the loaded stacks merged as a selection sees their frames, and the node of
 * each bucket. Private to shape.c. */
#pragma once

#include "model/filter/selection.h"
#include "model/stacks/stack_merger.h"

struct shape_draft {
    const struct selection *selection;
    struct profile *profile;
    struct job *job;
    bool stacks, by_address, whole_waits;
    struct stack_merger merger;
    uint32_t *node_of_bucket; /* NO_ID until it is placed */
};

/* Places the buckets of the events that want INLINES, or of those that do not. False if cancelled.
 */
bool shape_draft_place(struct shape_draft *draft, bool inlines);
