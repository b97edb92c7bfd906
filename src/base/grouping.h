/* A counting sort: the indexes of items, gathered by a small number that each item has. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct grouping {
    uint32_t *starts;  /* where each group begins in `members`, and where the last one ends */
    uint32_t *members; /* rising within each group */
};

/* Items whose group is not below GROUP_COUNT are left out. */
struct grouping grouping_of(const uint32_t *groups, size_t count, uint32_t group_count);
void grouping_deinit(struct grouping *grouping);

static inline const uint32_t *grouping_members(const struct grouping *grouping, uint32_t group,
                                               size_t *count)
{
    *count = grouping->starts[group + 1] - grouping->starts[group];
    return grouping->members + grouping->starts[group];
}
