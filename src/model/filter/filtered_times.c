#include "model/filter/filtered_times.h"

struct time_range filtered_times(const struct filters *filters, const struct profile *profile)
{
    struct time_range whole = {profile->first_time, profile->last_time};
    struct time_range kept = {0, UINT64_MAX};
    vec_each (filter, &filters->list) {
        struct time_ranges ranges = {0};
        struct error ignored;
        if (filter->kind == FILTER_TIME &&
            time_ranges_init(&ranges, filter->value, whole, &ignored)) {
            struct time_range hull = {UINT64_MAX, 0};
            vec_each (range, &ranges.list)
                hull =
                    (struct time_range){MIN(hull.first, range->first), MAX(hull.last, range->last)};
            kept = (struct time_range){MAX(kept.first, hull.first), MIN(kept.last, hull.last)};
        }
        time_ranges_deinit(&ranges);
    }
    return kept;
}
