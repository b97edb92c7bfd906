/* Maps addresses to values, given ranges that may nest or overlap: where they do, the highest
 * value wins. Symbols, JIT code, compilation units and inlined calls are all looked up this way. */
#pragma once

#include "base/intern.h"
#include "base/vec.h"

struct range {
    uint64_t start, end;
    uint32_t value;
};

typedef VEC(struct range) range_list;

/* By start, keeping the order of equal ones. */
void ranges_sort(range_list *ranges);

/* Zeroed is empty. */
struct range_map {
    uint64_t *starts; /* each piece runs to the next one's start */
    uint32_t *values; /* NO_ID in gaps */
    size_t count;
    /* For each stretch of 2^shift addresses, and one more, the piece that it begins in. */
    uint32_t *first_pieces;
    size_t stretch_count;
    unsigned shift;
};

/* Consumes RANGES. */
void range_map_init(struct range_map *map, range_list *ranges);
void range_map_deinit(struct range_map *map);

/* The value at ADDRESS, or NO_ID. */
static inline uint32_t range_map_find(const struct range_map *map, uint64_t address)
{
    if (!map->count || address < map->starts[0])
        return NO_ID;
    uint64_t stretch = (address - map->starts[0]) >> map->shift;
    if (stretch >= map->stretch_count)
        return map->values[map->count - 1];
    size_t at = map->first_pieces[stretch];
    for (size_t left = map->first_pieces[stretch + 1] - at + 1; left > 1; left -= left / 2)
        at += map->starts[at + left / 2] <= address ? left / 2 : 0;
    return map->values[at];
}
