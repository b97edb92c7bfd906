#include "print/stats.h"

#include "base/escape.h"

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

    vec_each (each, &recording->events) {
        const struct event *event = *each;
        uint64_t samples = event->record_counts[RECORD_SAMPLE];
        if (skip_empty && !samples && !event->lost_samples && !event->dropped_samples)
            continue;
        text_append_escaped(out, event->name);
        text_append(out, " stats:\n");
        print_count(out, "SAMPLE", samples, 0);
        print_count(out, "LOST_SAMPLES", event->lost_samples, 0);
        print_count(out, "LOST_SAMPLES (BPF)", event->dropped_samples, 0);
    }
}
