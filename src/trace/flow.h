/* The first stage of decoding: turns one piece's packets into steps, a bounded number at a time. */
#pragma once

#include "trace/walker.h"

struct flow *flow_create(const struct trace_context *context, const struct trace_piece *piece);
void flow_destroy(struct flow *flow);

/* Replaces STEPS with the piece's next ones; the very first is a STEP_THREAD. Returns whether more
 * may follow. CACHE is the calling thread's. */
bool flow_decode(struct flow *flow, struct code_cache *cache, step_list *steps);
