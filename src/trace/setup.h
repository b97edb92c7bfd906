/* How the hardware was set up to trace, and how its clock maps to perf's. */
#pragma once

#include "perfdata/recording.h"

#define KERNEL_START (1ULL << 63)

struct trace_setup {
    const struct event *event; /* the intel_pt event */
    bool per_cpu, snapshots;
    bool follows_switches; /* side-band says which thread is on a CPU */
    bool timeless;         /* the trace's times are absent, or of no use */
    bool has_branches, has_cyc, has_power_events, compresses_returns;

    unsigned mtc_shift;                      /* an MTC packet comes every 2^this crystal ticks */
    uint32_t ctc_numerator, ctc_denominator; /* TSC ticks in a crystal tick; 0 if unknown */
    unsigned nominal_ratio;                  /* of the TSC to the bus clock */
    uint64_t bus_kilohertz;
    uint64_t time_mult, time_zero;
    unsigned time_shift;
};

/* From the words of an AUXTRACE_INFO record. */
bool trace_setup_init(struct trace_setup *setup, const struct recording *recording,
                      const struct sideband *info, struct error *error);

static inline uint64_t trace_time(const struct trace_setup *setup, uint64_t tsc)
{
    uint64_t whole = tsc >> setup->time_shift, part = tsc - (whole << setup->time_shift);
    return setup->time_zero + whole * setup->time_mult +
           (part * setup->time_mult >> setup->time_shift);
}

uint64_t trace_ticks_in(const struct trace_setup *setup, uint64_t nanoseconds);

static inline uint8_t trace_cpumode(uint64_t address)
{
    return address >= KERNEL_START ? CPUMODE_KERNEL : CPUMODE_USER;
}
