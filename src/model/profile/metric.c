#include "model/profile/metric.h"

#include "model/profile/time_ranges.h"

#include <math.h>

static uint64_t self_period(const struct hist_values *values)
{
    return values->self.period;
}

static uint64_t self_samples(const struct hist_values *values)
{
    return values->self.samples;
}

static uint64_t children_period(const struct hist_values *values)
{
    return values->children.period;
}

static uint64_t kernel_period(const struct hist_values *values)
{
    return values->kernel_period;
}

static uint64_t user_period(const struct hist_values *values)
{
    return values->user_period;
}

static uint64_t self_latency(const struct hist_values *values)
{
    return values->sums[SUM_LATENCY];
}

static uint64_t children_latency(const struct hist_values *values)
{
    return values->sums[SUM_LATENCY_CHILDREN];
}

#define MEAN_WEIGHT(name, index)                                                                   \
    static uint64_t name(const struct hist_values *values)                                         \
    {                                                                                              \
        double sum = (double)values->sums[SUM_WEIGHTS + (index)];                                  \
        return (uint64_t)fmin(rint(10 * sum / (double)MAX(values->self.samples, 1)), 0x1p63);      \
    }
MEAN_WEIGHT(first_weight, 0)
MEAN_WEIGHT(second_weight, 1)
MEAN_WEIGHT(third_weight, 2)

const struct metric metrics[METRICS] = {
    [METRIC_OVERHEAD] = {"overhead", "Overhead", "Self", "share spent in the row itself",
                         UNIT_SHARE, false, self_period},
    [METRIC_CHILDREN] = {"overhead_children", "Children", "Children",
                         "share with what the row calls", UNIT_SHARE, true, children_period},
    [METRIC_SYS] = {"overhead_sys", "sys", "Kernel", "share spent in kernel mode", UNIT_SHARE,
                    false, kernel_period},
    [METRIC_USER] = {"overhead_us", "usr", "User", "share spent in user mode", UNIT_SHARE, false,
                     user_period},
    [METRIC_SAMPLES] = {"sample", "Samples", "Samples", "number of samples", UNIT_COUNT, false,
                        self_samples},
    [METRIC_PERIOD] = {"period", "Period", "Period", "number of events", UNIT_COUNT, false,
                       self_period},
    [METRIC_SELF_TIME] = {"self_time", "Time", "Time", "time spent in the row itself", UNIT_TIME,
                          false, self_period},
    [METRIC_CHILDREN_TIME] = {"children_time", "Total", "All time", "time with what the row calls",
                              UNIT_TIME, true, children_period},
    [METRIC_LATENCY] = {"latency", "Latency", "Latency", "share of the elapsed time", UNIT_SHARE,
                        false, self_latency, SUM_WEIGHTS, true},
    [METRIC_LATENCY_CHILDREN] = {"latency_children", "Latency", "All latency",
                                 "that, with what the row calls", UNIT_SHARE, true,
                                 children_latency, SUM_WEIGHTS, true, 7},
    [METRIC_WEIGHT1] = {"weight1", "Weight1", "Weight1", "mean weight of a sample", UNIT_MEAN,
                        false, first_weight, SUM_ACCESSES, .aliases = {"weight"}},
    [METRIC_WEIGHT2] = {"weight2", "Weight2", "Weight2", "mean instruction latency", UNIT_MEAN,
                        false, second_weight, SUM_ACCESSES, .aliases = {"ins_lat"}},
    [METRIC_WEIGHT3] = {"weight3", "Weight3", "Weight3", "mean cycles until retirement", UNIT_MEAN,
                        false, third_weight, SUM_ACCESSES,
                        .aliases = {"retire_lat", "p_stage_cyc"}},
};

const struct metric *metric_find(const char *name)
{
    for (size_t i = 0; i < METRICS; i++)
        if (!strcasecmp(metrics[i].name, name))
            return &metrics[i];
    return strcasecmp(name, "samples") ? NULL : &metrics[METRIC_SAMPLES];
}

const struct metric *metric_find_alias(const char *name)
{
    for (const struct metric *metric = metrics; metric < metrics + METRICS; metric++)
        for (size_t i = 0; i < ARRAY_SIZE(metric->aliases); i++)
            if (metric->aliases[i] && !strcasecmp(metric->aliases[i], name))
                return metric;
    return NULL;
}

double percent_of(uint64_t part, uint64_t total)
{
    return total ? 100.0 * (double)part / (double)total : 0;
}

void metric_format(const struct metric *metric, const struct hist_values *values,
                   uint64_t total_period, struct text *out)
{
    uint64_t value = metric->value(values);
    if (metric->unit == UNIT_SHARE)
        text_printf(out, "%.2f%%", percent_of(value, total_period));
    else if (metric->unit == UNIT_MEAN)
        text_printf(out, "%.1f", (double)value / 10);
    else if (metric->unit == UNIT_TIME)
        duration_format(value, out);
    else
        text_append_decimal(out, value, 0, ' ');
}
