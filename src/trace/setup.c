#include "trace/setup.h"

/* The words of the record. A _BIT or _BITS word is a mask of the event's config. */
enum {
    INFO_PMU_TYPE,
    INFO_TIME_SHIFT,
    INFO_TIME_MULT,
    INFO_TIME_ZERO,
    INFO_HAS_TIME_ZERO,
    INFO_TSC_BIT,
    INFO_NO_RETURN_COMPRESSION_BIT,
    INFO_SWITCH_SOURCE,
    INFO_SNAPSHOTS,
    INFO_PER_CPU,
    INFO_MTC_BIT, /* from here on, older files have none */
    INFO_MTC_PERIOD_BITS,
    INFO_CTC_NUMERATOR,
    INFO_CTC_DENOMINATOR,
    INFO_CYC_BIT,
    INFO_NOMINAL_RATIO,
    INFO_WORDS
};

enum { CONFIG_EXPLICIT = 1 << 0, CONFIG_POWER_EVENTS = 1 << 4, CONFIG_BRANCHES = 1 << 13 };
enum { SWITCHES_FROM_TRACEPOINT = 1 };
enum { NANOSECONDS_PER_SECOND = 1000000000, USUAL_BUS_HERTZ = 100000000 };

uint64_t trace_ticks_in(const struct trace_setup *setup, uint64_t nanoseconds)
{
    uint64_t whole = nanoseconds / setup->time_mult, part = nanoseconds % setup->time_mult;
    return (whole << setup->time_shift) + (part << setup->time_shift) / setup->time_mult;
}

static void read_clocks(struct trace_setup *setup, const uint64_t *words)
{
    uint64_t config = setup->event->attr.config, period_bits = words[INFO_MTC_PERIOD_BITS];
    if (period_bits)
        setup->mtc_shift = (config & period_bits) >> __builtin_ctzll(period_bits) & 15;
    if ((uint32_t)words[INFO_CTC_NUMERATOR]) {
        setup->ctc_numerator = (uint32_t)words[INFO_CTC_NUMERATOR];
        setup->ctc_denominator = (uint32_t)words[INFO_CTC_DENOMINATOR];
    }
    setup->time_shift = words[INFO_TIME_SHIFT] & 63;
    setup->time_mult = MAX((uint32_t)words[INFO_TIME_MULT], 1);
    setup->time_zero = words[INFO_TIME_ZERO];
    setup->timeless = !(config & words[INFO_TSC_BIT]) || !words[INFO_HAS_TIME_ZERO];

    uint64_t hertz = trace_ticks_in(setup, NANOSECONDS_PER_SECOND);
    uint64_t ratio = words[INFO_NOMINAL_RATIO] ?: (hertz + USUAL_BUS_HERTZ / 2) / USUAL_BUS_HERTZ;
    setup->nominal_ratio = MAX((uint8_t)ratio, 1);
    setup->bus_kilohertz = hertz / setup->nominal_ratio / 1000;
}

bool trace_setup_init(struct trace_setup *setup, const struct recording *recording,
                      const struct sideband *info, struct error *error)
{
    *setup = (struct trace_setup){0};
    if (info->auxtrace_info.type != AUXTRACE_INTEL_PT)
        return error_set(error, "it is not Intel PT, the only kind that perfdrill decodes");
    if (info->auxtrace_info.count <= INFO_PER_CPU)
        return error_set(error, "its AUXTRACE_INFO record is too short");
    uint64_t words[INFO_WORDS] = {0};
    memcpy(words, info->auxtrace_info.words,
           MIN(info->auxtrace_info.count, INFO_WORDS) * sizeof *words);

    vec_each (event, &recording->events) {
        if (!setup->event && (*event)->attr.type == words[INFO_PMU_TYPE])
            setup->event = *event;
        if (event_has(*event, SAMPLE_AUX))
            return error_set(error, "it lies inside samples (perf record --aux-sample)");
    }
    if (!setup->event)
        return error_set(error, "the recording has no intel_pt event");
    if (words[INFO_SWITCH_SOURCE] == SWITCHES_FROM_TRACEPOINT)
        return error_set(error, "its context switches are tracepoints, as before Linux 4.3");

    uint64_t config = setup->event->attr.config;
    setup->per_cpu = words[INFO_PER_CPU];
    setup->snapshots = words[INFO_SNAPSHOTS];
    setup->follows_switches = words[INFO_SWITCH_SOURCE];
    setup->has_branches = !(config & CONFIG_EXPLICIT) || config & CONFIG_BRANCHES;
    setup->has_cyc = config & words[INFO_CYC_BIT];
    setup->has_power_events = config & CONFIG_POWER_EVENTS;
    setup->compresses_returns = !(config & words[INFO_NO_RETURN_COMPRESSION_BIT]);
    read_clocks(setup, words);
    setup->timeless |= !recording->ordered_by_time;
    return true;
}
