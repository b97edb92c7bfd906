/* Finds a queue's sync points (PSB packets), and makes its pieces from them. */
#pragma once

#include "trace/queues.h"

/* Appends to the pieces. Where snapshots overlap, it also shortens the buffers. */
bool cut_into_pieces(struct trace_queues *queues, uint32_t queue, const struct trace_setup *setup,
                     struct job *job, struct error *error);
