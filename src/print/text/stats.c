#include "print/text/stats.h"

#include "base/escape.h"
#include "model/machine/counters.h"
#include "perfdata/ordered.h"

#include <inttypes.h>

/* With a TOTAL, the line shows the count's share of it. */
static void print_count(struct text *out, const char *name, uint64_t count, uint64_t total)
{
    if (!count)
        return;
    text_printf(out, "%20s events: %10" PRIu64, name, count);
    if (total)
        text_printf(out, "  (%4.1f%%)", 100.0 * (double)count / (double)total);
    text_append_char(out, '\n');
}

/* A sample that reads counters stands for one sample of each counter that moved. */
static void recount_counters(const struct recording *recording, uint64_t *counts)
{
    struct ordered_cursor *cursor = ordered_create(recording);
    struct counters counters = {0};
    struct ordered_item item;
    struct error error;
    enum ordered_step step;
    while ((step = ordered_next(cursor, &item, &error)) != ORDERED_END && step != ORDERED_FAILED) {
        if (step != ORDERED_SAMPLE || !sample_reads_counters(&item.sample))
            continue;
        counts[item.sample.event->index]--;
        for (uint32_t i = 0; i < item.sample.read.count; i++) {
            struct counter_reading reading;
            const struct event *event = sample_counter(recording, &item.sample, i, &reading);
            if (event && counters_advance(&counters, reading))
                counts[event->index]++;
        }
    }
    if (step == ORDERED_FAILED)
        complain("%s", error.message);
    counters_deinit(&counters);
    ordered_destroy(cursor);
}

/* By event, for the caller to free. */
static uint64_t *count_samples(const struct recording *recording)
{
    uint64_t *counts = NEW(uint64_t, recording->events.count);
    bool reads_counters = false;
    vec_each (event, &recording->events) {
        counts[(*event)->index] = (*event)->record_counts[RECORD_SAMPLE];
        reads_counters |= event_has(*event, SAMPLE_READ);
    }
    if (reads_counters)
        recount_counters(recording, counts);
    return counts;
}

void print_stats(struct text *out, const struct recording *recording, bool skip_empty)
{
    uint64_t total = recording->unknown_records;
    for (size_t type = 0; type < RECORD_TYPE_COUNT; type++)
        total += recording->record_counts[type];
    text_append(out, "\nAggregated stats:");
    if (recording->features.sections[FEATURE_AUXTRACE].present && !recording->is_pipe)
        text_append(out,
                    " (excludes AUX area (e.g. instruction trace) decoded / synthesized events)");
    text_printf(out, "\n%20s events: %10" PRIu64 "\n", "TOTAL", total);
    for (uint32_t type = 0; type < RECORD_TYPE_COUNT; type++)
        print_count(out, record_type_name(type), recording->record_counts[type], total);
    print_count(out, "UNKNOWN", recording->unknown_records, total);

    uint64_t *counts = count_samples(recording);
    vec_each (each, &recording->events) {
        const struct event *event = *each;
        uint64_t samples = counts[event->index];
        if (skip_empty && !samples && !event->lost_samples && !event->dropped_samples)
            continue;
        text_append_escaped(out, event->name);
        text_append(out, " stats:\n");
        print_count(out, "SAMPLE", samples, 0);
        print_count(out, "LOST_SAMPLES", event->lost_samples, 0);
        print_count(out, "LOST_SAMPLES (BPF)", event->dropped_samples, 0);
    }
    free(counts);
}
