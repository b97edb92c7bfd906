/* Intel Processor Trace as a source of samples.
 *
 * Decoding has two stages. The first turns packets into steps through the code (flow.h). It keeps
 * nothing from one sync point to the next, so pieces of a trace are decoded in parallel
 * (pieces.h). The second merges the steps by time and does all that needs history: call stacks,
 * periods and cycle counts (synthesis.h). */
#pragma once

#include "model/machine/input.h"
#include "trace/itrace.h"

/* Decides the defaults, as perf's commands do, and what is kept besides the samples. */
enum trace_use {
    TRACE_FOR_SCRIPT,
    TRACE_FOR_PROFILE,
    TRACE_FOR_EXPLORER,
    TRACE_FOR_PREVIEW, /* the explorer's first look: a long trace is cut, and marks the recording
                          partial */
};

/* Sets the input's source if its recording holds a trace. A trace that cannot be decoded is no
 * failure: the source then has no samples and a trouble that says why. The recording must have
 * been opened whole, not live. */
void trace_attach(struct input *input, const struct itrace_options *options, enum trace_use use,
                  struct job *job);

/* The index of a loaded trace's calls; NULL unless it was attached for the explorer and has some.
 */
const struct call_index *trace_calls(const struct input *input);
