/* Sums the cycles of each straight run from a branch's target to the next taken branch, for IPC.
 * A trace counts cycles only at some branches, so each count is shared among the instructions since
 * the count before. */
#pragma once

#include "model/machine/sample_source.h"
#include "trace/step.h"

struct block_times *block_times_create(size_t queue_count);
void block_times_destroy(struct block_times *times);
/* Takes every step of the queue with this NUMBER once, STEP_RUN included. */
void block_times_add(struct block_times *times, uint32_t number, const struct step *step);
/* The blocks that got a time. They last until the next call. */
const struct source_block *block_times_finish(struct block_times *times, size_t *count);
