/* The events that synthesised samples belong to, with the names and attributes that perf gives. */
#pragma once

#include "trace/itrace.h"
#include "trace/setup.h"
#include "trace/step.h"

/* Each is NULL unless it was asked for. */
struct trace_events {
    const struct event *instructions, *cycles;
    const struct event *by_step[STEP_KINDS];
};

void trace_events_add(struct trace_events *events, struct recording *recording,
                      const struct trace_setup *setup, const struct itrace_options *options);

/* The length of a period, in instructions or ticks. */
uint64_t trace_period(const struct trace_setup *setup, const struct itrace_options *options);

enum { MAX_RAW_SIZE = 12 };

/* Lays a ptwrite, power or sync step out as perf's raw data for it. Returns the size. */
uint32_t trace_raw_data(const struct trace_setup *setup, const struct step *step,
                        uint8_t out[MAX_RAW_SIZE]);
