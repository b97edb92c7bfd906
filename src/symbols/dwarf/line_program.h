/* A unit's lines without those of the functions that the linker dropped. Their rows stay in the
 * table as if the code began at address 0, and libdw sorts them in among the live ones. */
#pragma once

#include "base/cursor.h"
#include "symbols/names/range_map.h"

struct line_row {
    uint32_t file, line;
};

/* Zeroed is empty. */
struct live_lines {
    VEC(struct line_row) rows;
    struct range_map map;
};

/* Runs the program that TABLE begins with. Sequences that start below FIRST_CODE are left out. */
void live_lines_init(struct live_lines *lines, struct cursor table, uint64_t first_code);
void live_lines_deinit(struct live_lines *lines);

static inline const struct line_row *live_lines_find(const struct live_lines *lines,
                                                     uint64_t address)
{
    uint32_t index = range_map_find(&lines->map, address);
    return index == NO_ID ? NULL : &lines->rows.items[index];
}
