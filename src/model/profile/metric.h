/* A metric is a column of numbers. One table of them serves the screen, text and exports. */
#pragma once

#include "base/text.h"
#include "model/profile/ids.h"

/* What a row holds for one series. */
struct hist_values {
    struct cost self, children;
    uint64_t kernel_period, user_period;
};

enum metric_unit {
    UNIT_SHARE, /* a period, shown as a percentage of the total */
    UNIT_COUNT,
    UNIT_TIME, /* a period, shown as time; only for events that count nanoseconds */
};

struct metric {
    const char *name;    /* as given to --fields */
    const char *heading; /* perf's; `overhead` is headed Self when Children is beside it */
    const char *screen_heading;
    const char *help;
    enum metric_unit unit;
    bool needs_children;
    uint64_t (*value)(const struct hist_values *values);
};

enum metric_index {
    METRIC_OVERHEAD,
    METRIC_CHILDREN,
    METRIC_SYS,
    METRIC_USER,
    METRIC_SAMPLES,
    METRIC_PERIOD,
    METRIC_SELF_TIME,
    METRIC_CHILDREN_TIME,
    METRICS
};

extern const struct metric metrics[METRICS];

const struct metric *metric_find(const char *name);
double percent_of(uint64_t part, uint64_t total);
/* "12.34%", "1234" or "563 ms", not padded. */
void metric_format(const struct metric *metric, const struct hist_values *values,
                   uint64_t total_period, struct text *out);
