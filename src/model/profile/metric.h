/* A metric is a column of numbers. One table of them serves the screen, text and exports. */
#pragma once

#include "base/text.h"
#include "model/profile/ids.h"

/* Indexes into hist_values.sums. */
enum extra_sum {
    SUM_LATENCY,
    SUM_LATENCY_CHILDREN,
    SUM_WEIGHTS,                    /* a sample's three */
    SUM_ACCESSES = SUM_WEIGHTS + 3, /* see rows/extra_sums.h */
};

/* What a row holds for one series. */
struct hist_values {
    struct cost self, children;
    uint64_t kernel_period, user_period;
    uint64_t *sums; /* as many as the hists were asked for, or NULL */
};

enum metric_unit {
    UNIT_SHARE, /* a period, shown as a percentage of the total */
    UNIT_COUNT,
    UNIT_MEAN, /* in tenths */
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
    uint8_t sums;           /* how many of the extra sums it needs */
    bool is_latency;        /* a share of the total latency, and not of the total period */
    uint8_t width;          /* in text, where it is not that of its unit */
    const char *aliases[2]; /* names of sort keys that mean this column in --fields */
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
    METRIC_LATENCY,
    METRIC_LATENCY_CHILDREN,
    METRIC_WEIGHT1,
    METRIC_WEIGHT2,
    METRIC_WEIGHT3,
    METRICS
};

extern const struct metric metrics[METRICS];

const struct metric *metric_find(const char *name);
const struct metric *metric_find_alias(const char *name);
double percent_of(uint64_t part, uint64_t total);
/* "12.34%", "1234", "12.5" or "563 ms", not padded. */
void metric_format(const struct metric *metric, const struct hist_values *values,
                   uint64_t total_period, struct text *out);
