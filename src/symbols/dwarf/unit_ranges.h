/* The addresses of units, as .debug_aranges lists them. To ask a unit itself takes most of its
 * abbreviations, which for thousands of units costs more than reading the few that were sampled. */
#pragma once

#include "base/cursor.h"
#include "symbols/names/range_map.h"

/* Zeroed is empty. */
struct unit_ranges {
    struct intern_table offsets; /* of the units in .debug_info */
    VEC(struct range_set) sets;
};

void unit_ranges_init(struct unit_ranges *listed, struct cursor section);
void unit_ranges_deinit(struct unit_ranges *listed);
/* Adds those of the unit at OFFSET that start from FIRST_CODE on. False if it lists none. */
bool unit_ranges_add(const struct unit_ranges *listed, uint64_t offset, uint64_t first_code,
                     uint32_t value, range_list *ranges);
