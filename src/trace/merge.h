/* Merges the steps of all queues in time order. A trace without times gives each thread's steps in
 * one go, at its exit. */
#pragma once

#include "trace/pieces.h"

struct merged_step {
    const struct step *step; /* valid until the next call */
    uint32_t queue, piece;
    uint64_t index; /* in its piece */
    struct moment moment;
    /* With DETAIL_RUNS, a step of several instructions comes twice: first for all but the last one,
     * which ran before the step's time was known. */
    bool is_lead_up;
};

struct step_merge *step_merge_create(const struct trace_context *context, struct job *job);
void step_merge_destroy(struct step_merge *merge);
bool step_merge_next(struct step_merge *merge, struct merged_step *out);
