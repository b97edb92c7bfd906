#include "trace/clock.h"

/* A core that seems this much slower than its ratio says has been asleep. */
#define MAX_SLOWDOWN 1.25
/* Damaged packets can count more than an integer holds. */
#define MAX_SUM 1.8e19

static unsigned core_ratio(const struct trace_clock *clock)
{
    return clock->cbr & 0xff;
}

static double nominal_ticks_per_cycle(const struct trace_clock *clock)
{
    return (double)clock->setup->nominal_ratio / core_ratio(clock);
}

static uint64_t scaled_sum(uint64_t base, uint64_t count, double scale)
{
    return (uint64_t)MIN((double)base + (double)count * scale, MAX_SUM);
}

static uint64_t crystal_to_tsc(const struct trace_setup *setup, uint64_t ticks)
{
    uint64_t whole = ticks / setup->ctc_denominator, part = ticks % setup->ctc_denominator;
    return whole * setup->ctc_numerator + part * setup->ctc_numerator / setup->ctc_denominator;
}

/* The TSC at an MTC packet. */
static uint64_t crystal_advance(struct crystal_clock *crystal, const struct trace_setup *setup,
                                uint8_t payload)
{
    /* A TMA packet has 16 bits of the crystal's count, and an MTC packet may show higher ones. */
    unsigned range = crystal->partly_seen ? MIN(256, 1U << (16 - setup->mtc_shift)) : 256;
    unsigned periods = (payload - crystal->last - 1U) % range + 1;
    crystal->ticks += (uint64_t)periods << setup->mtc_shift;
    crystal->last = payload;
    crystal->partly_seen = false;
    return crystal->origin + crystal_to_tsc(setup, crystal->ticks);
}

static void restart_estimate(struct trace_clock *clock)
{
    clock->estimate_origin = clock->now;
    clock->cycles_at_origin = clock->cycles;
}

static void estimate_cycles(struct trace_clock *clock)
{
    if (clock->has_seen_cyc)
        return;
    clock->cycles_fresh = true;
    if (clock->tracing && clock->now > clock->estimate_origin)
        clock->cycles = MAX(clock->cycles,
                            scaled_sum(clock->cycles_at_origin, clock->now - clock->estimate_origin,
                                       core_ratio(clock) / (double)clock->setup->nominal_ratio));
}

static void restart_cycles(struct trace_clock *clock)
{
    clock->cyc_origin = clock->now;
    clock->cycles_since_origin = 0;
}

static bool may_stop_the_core(const struct trace_clock *clock, const struct packet *packet)
{
    static const bool stops[PACKET_CYC + 1] = {
        [PACKET_BAD] = true,  [PACKET_UNREADABLE] = true, [PACKET_TIP_PGD] = true,
        [PACKET_OVF] = true,  [PACKET_STOP] = true,       [PACKET_MWAIT] = true,
        [PACKET_PWRE] = true, [PACKET_EXSTOP] = true,     [PACKET_PWRX] = true,
        [PACKET_TSC] = true,  [PACKET_TMA] = true,
    };
    return stops[packet->type] || (packet->type == PACKET_CBR && packet->payload != clock->cbr);
}

/* Counts the cycles up to the next MTC that has a count. Returns 0 if that cannot be trusted. */
static double measure_ticks_per_cycle(const struct trace_clock *clock, struct packet_reader *reader)
{
    struct crystal_clock crystal = clock->crystal;
    uint64_t cycles = 0;
    bool after_cyc = false;
    const struct packet *packet;
    for (size_t i = 0; (packet = packet_peek(reader, i)) && !may_stop_the_core(clock, packet);
         i++) {
        if (packet->type == PACKET_CYC) {
            cycles += packet->payload;
        } else if (packet->type == PACKET_MTC) {
            uint64_t then = crystal_advance(&crystal, clock->setup, (uint8_t)packet->payload);
            if (then < clock->now || (after_cyc && !cycles))
                return 0;
            if (after_cyc) {
                double measured = (double)(then - clock->now) / (double)cycles;
                bool slept =
                    core_ratio(clock) && measured / nominal_ticks_per_cycle(clock) > MAX_SLOWDOWN;
                return slept ? 0 : measured;
            }
        }
        after_cyc = packet->type == PACKET_CYC;
    }
    return 0;
}

static void take_tsc(struct trace_clock *clock, uint64_t low, const struct packet_reader *reader)
{
    bool is_first = !clock->last_tsc;
    clock->last_tsc =
        tsc_near(low, is_first && reader->buffer ? reader->buffer->reference : clock->now);
    clock->now = is_first ? clock->last_tsc : MAX(clock->now, clock->last_tsc);
    clock->instructions = 0;
    clock->crystal.aligned = false;
    if (clock->after_cyc) {
        restart_cycles(clock);
        clock->measured_ticks_per_cycle = 0;
    }
}

static void take_tma(struct trace_clock *clock, const struct packet *packet)
{
    const struct trace_setup *setup = clock->setup;
    if (!setup->ctc_denominator)
        return;
    estimate_cycles(clock);
    uint64_t into_period = packet->payload & ((1U << setup->mtc_shift) - 1);
    clock->crystal = (struct crystal_clock){
        .aligned = true,
        .partly_seen = true,
        .last = (uint8_t)(packet->payload >> setup->mtc_shift),
        .origin = clock->last_tsc - packet->detail - crystal_to_tsc(setup, into_period),
    };
}

static void take_mtc(struct trace_clock *clock, uint8_t payload, struct packet_reader *reader)
{
    if (!clock->crystal.aligned)
        return;
    uint64_t then = crystal_advance(&clock->crystal, clock->setup, payload);
    clock->now = MAX(clock->now, then);
    clock->instructions = 0;
    estimate_cycles(clock);
    if (clock->after_cyc) {
        restart_cycles(clock);
        clock->measured_ticks_per_cycle = measure_ticks_per_cycle(clock, reader);
    }
}

static void take_cyc(struct trace_clock *clock, uint64_t cycles)
{
    clock->has_seen_cyc = clock->cycles_fresh = true;
    clock->cycles_since_origin += cycles;
    if (clock->tracing)
        clock->cycles += cycles;
    if (!clock->cyc_origin || !(clock->measured_ticks_per_cycle || core_ratio(clock)))
        return;
    uint64_t then = scaled_sum(clock->cyc_origin, clock->cycles_since_origin,
                               clock->measured_ticks_per_cycle ?: nominal_ticks_per_cycle(clock));
    clock->now = MAX(clock->now, then);
    clock->instructions = 0;
}

static void take_cbr(struct trace_clock *clock, uint16_t payload)
{
    bool changed = (uint8_t)payload != core_ratio(clock);
    clock->cbr = payload;
    if (changed) {
        restart_cycles(clock);
        restart_estimate(clock);
    }
}

void clock_advance(struct trace_clock *clock, const struct packet *packet,
                   struct packet_reader *reader)
{
    if (packet->type == PACKET_CYC)
        take_cyc(clock, packet->payload);
    else if (packet->type == PACKET_MTC)
        take_mtc(clock, (uint8_t)packet->payload, reader);
    else if (packet->type == PACKET_TSC)
        take_tsc(clock, packet->payload, reader);
    else if (packet->type == PACKET_TMA)
        take_tma(clock, packet);
    else
        take_cbr(clock, (uint16_t)packet->payload);
    clock->after_cyc = packet->type == PACKET_CYC;
}

void clock_set_tracing(struct trace_clock *clock, bool tracing)
{
    if (tracing && !clock->tracing)
        restart_estimate(clock);
    clock->tracing = tracing;
}

uint64_t clock_estimate(const struct trace_clock *clock)
{
    uint64_t cycles = 2 * clock->instructions;
    return clock->now +
           (core_ratio(clock) ? cycles * clock->setup->nominal_ratio / core_ratio(clock) : cycles);
}
