/* The second stage of decoding: one pass over the merged steps, which makes samples of them. */
#pragma once

#include "trace/block_times.h"
#include "trace/call_index.h"
#include "trace/events.h"
#include "trace/losses.h"

struct synthesis_plan {
    const struct trace_context *context;
    const struct itrace_options *options;
    const struct trace_events *events;
    bool may_widen_period; /* to bound the samples that a profile must hold */
    /* What the pass fills in. The last two may be NULL. */
    struct losses *losses;
    struct block_times *block_times;
    struct call_index *calls;
};

struct synthesis *synthesis_create(const struct synthesis_plan *plan, struct job *job);
void synthesis_destroy(struct synthesis *synthesis);
/* As sample_source's `next`. */
bool synthesis_next(struct synthesis *synthesis, const struct sample **sample,
                    const struct sideband **error);
