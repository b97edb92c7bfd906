#include "model/profile/metric.h"

#include "model/profile/time_ranges.h"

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
};

const struct metric *metric_find(const char *name)
{
    for (size_t i = 0; i < METRICS; i++)
        if (!strcasecmp(metrics[i].name, name))
            return &metrics[i];
    return strcasecmp(name, "samples") ? NULL : &metrics[METRIC_SAMPLES];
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
    else if (metric->unit == UNIT_TIME)
        duration_format(value, out);
    else
        text_append_decimal(out, value, 0, ' ');
}
