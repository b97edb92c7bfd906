#include "script/fields/format_metrics.h"

#define HARDWARE(config) ((uint64_t)EVENT_TYPE_HARDWARE << 32 | (config))
#define SOFTWARE(config) ((uint64_t)EVENT_TYPE_SOFTWARE << 32 | (config))
#define LOADS(cache) ((uint64_t)EVENT_TYPE_HW_CACHE << 32 | (cache))
#define MISSES(cache) (LOADS(cache) | 1 << 16)
#define CYCLES HARDWARE(HARDWARE_CYCLES)
#define CLOCK SOFTWARE(SOFTWARE_CPU_CLOCK)

enum { CACHE_REFERENCES = 2, CACHE_MISSES, BRANCH_MISSES = 5, FRONT_STALLS = 7, BACK_STALLS };
enum { PAGE_FAULTS = 2, CONTEXT_SWITCHES, MIGRATIONS };
enum { L1D, L1I, LLC, DTLB, ITLB };

static const struct {
    const char *name, *unit;
    uint64_t counted, per;
    double scale;
} metrics[] = {
    {"insn_per_cycle", "instructions", HARDWARE(HARDWARE_INSTRUCTIONS), CYCLES, 1},
    {"cycles_frequency", "GHz", CYCLES, CLOCK, 1},
    {"frontend_cycles_idle", "", HARDWARE(FRONT_STALLS), CYCLES, 1},
    {"backend_cycles_idle", "", HARDWARE(BACK_STALLS), CYCLES, 1},
    {"branch_frequency", "M/sec", HARDWARE(HARDWARE_BRANCHES), CLOCK, 1e3},
    {"branch_miss_rate", "%", HARDWARE(BRANCH_MISSES), HARDWARE(HARDWARE_BRANCHES), 100},
    {"cache_miss_rate", "%", HARDWARE(CACHE_MISSES), HARDWARE(CACHE_REFERENCES), 100},
    {"l1d_miss_rate", "%", MISSES(L1D), LOADS(L1D), 100},
    {"l1i_miss_rate", "%", MISSES(L1I), LOADS(L1I), 100},
    {"llc_miss_rate", "%", MISSES(LLC), LOADS(LLC), 100},
    {"dtlb_miss_rate", "%", MISSES(DTLB), LOADS(DTLB), 100},
    {"itlb_miss_rate", "%", MISSES(ITLB), LOADS(ITLB), 100},
    {"page_faults_per_second", "faults/sec", SOFTWARE(PAGE_FAULTS), CLOCK, 1e9},
    {"cs_per_second", "cs/sec", SOFTWARE(CONTEXT_SWITCHES), CLOCK, 1e9},
    {"migrations_per_second", "migrations/sec", SOFTWARE(MIGRATIONS), CLOCK, 1e9},
};

_Static_assert(ARRAY_SIZE(metrics) <= MAX_METRICS, "the formatter has no room for them");

/* A hybrid CPU's PMU lies in the upper half of the config. */
static uint64_t counter_of(const struct event *event)
{
    return event_is_clock(event) ? CLOCK
                                 : (uint64_t)event->attr.type << 32 | (uint32_t)event->attr.config;
}

void append_metrics(const struct sample_line *line)
{
    struct metric_terms *terms = &line->formatter->metric_terms;
    const struct sample *sample = line->sample;
    if (!event_has(sample->event, SAMPLE_READ))
        return;
    if (moment_compare(terms->moment, sample->moment))
        *terms = (struct metric_terms){sample->moment};
    uint64_t counter = counter_of(sample->event);
    for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
        uint64_t *term = counter == metrics[i].counted ? &terms->counted[i]
                         : counter == metrics[i].per   ? &terms->per[i]
                                                       : NULL;
        if (!term || *term)
            continue;
        *term = sample->period;
        if (!terms->counted[i] || !terms->per[i])
            continue;
        append_fields(line, line->fields & (FIELD(PERIOD) - 1));
        text_printf(line->out, "\tmetric: %8.2f %s  %s\n",
                    metrics[i].scale * (double)terms->counted[i] / (double)terms->per[i],
                    metrics[i].unit, metrics[i].name);
    }
}
