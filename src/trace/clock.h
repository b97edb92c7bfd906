/* Follows the time through a trace's timing packets. TSC packets give it now and then, MTC packets
 * count a slower crystal clock in between, and CYC packets count core cycles between those. The
 * estimates are the ones that perf makes, so that timestamps agree to the nanosecond. */
#pragma once

#include "trace/packets.h"

struct crystal_clock {
    bool aligned;     /* a TMA packet has tied it to the TSC */
    bool partly_seen; /* `last` came from that packet, which may lack its top bits */
    uint8_t last;     /* MTC payload */
    uint64_t origin;  /* a TSC */
    uint64_t ticks;   /* since then */
};

struct trace_clock {
    const struct trace_setup *setup;
    uint64_t now, last_tsc; /* in TSC ticks */
    uint64_t instructions;  /* since `now` was set; the decoder adds to it */
    struct crystal_clock crystal;
    uint16_t cbr;   /* the latest payload; its low byte is the core's ratio to the bus clock */
    bool tracing;   /* cycles count only then */
    bool after_cyc; /* the packet before this one was a CYC; the decoder clears it */

    uint64_t cycles;
    bool cycles_fresh; /* `cycles` is of the very next packet; the decoder clears it */
    bool has_seen_cyc;
    uint64_t cyc_origin, cycles_since_origin;
    double measured_ticks_per_cycle;            /* 0 if only the ratio is known */
    uint64_t estimate_origin, cycles_at_origin; /* for counting cycles without CYC packets */
};

/* Takes in a packet that tells the time. It may look ahead with READER. */
void clock_advance(struct trace_clock *clock, const struct packet *packet,
                   struct packet_reader *reader);
void clock_set_tracing(struct trace_clock *clock, bool tracing);
/* `now`, and a guess at how long the instructions since then took. */
uint64_t clock_estimate(const struct trace_clock *clock);

/* The TSC whose low 56 bits are LOW, and which is nearest to REFERENCE. */
static inline uint64_t tsc_near(uint64_t low, uint64_t reference)
{
    if (!reference)
        return low;
    return reference + (uint64_t)((int64_t)((low - reference) << 8) >> 8);
}
