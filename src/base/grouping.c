#include "base/grouping.h"

#include "base/memory.h"

#include <stdlib.h>

struct grouping grouping_of(const uint32_t *groups, size_t count, uint32_t group_count)
{
    uint32_t *starts = NEW(uint32_t, (size_t)group_count + 1);
    for (size_t i = 0; i < count; i++)
        if (groups[i] < group_count)
            starts[groups[i]]++;
    for (size_t i = 1; i <= group_count; i++)
        starts[i] += starts[i - 1];
    uint32_t *members = xreallocarray(NULL, starts[group_count], sizeof *members);
    for (size_t i = count; i-- > 0;)
        if (groups[i] < group_count)
            members[--starts[groups[i]]] = (uint32_t)i;
    return (struct grouping){starts, members};
}

void grouping_deinit(struct grouping *grouping)
{
    free(grouping->starts);
    free(grouping->members);
    *grouping = (struct grouping){0};
}
