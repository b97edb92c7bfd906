/* The value of --time: ranges in seconds since boot (`10.5,12`, several apart by spaces), in shares
 * of the recording (`35%-55%`, `10%/2`, several apart by commas), or from its start (`1.2s,1.8s`,
 * also in ms, us or ns). An end left out is open. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

/* Both ends are included. */
struct time_range {
    uint64_t first, last;
};

struct time_ranges {
    VEC(struct time_range) list;
    bool is_relative; /* the recording's span mattered */
};

bool time_ranges_init(struct time_ranges *ranges, const char *text, struct time_range recording,
                      struct error *error);
void time_ranges_deinit(struct time_ranges *ranges);
bool time_ranges_hold(const struct time_ranges *ranges, uint64_t time);

/* Writes RANGE, in nanoseconds from the start, in a form that is read back exactly. */
void time_range_format(struct time_range range, struct text *out);
/* Reads a length of time such as `100ms`; a bare number counts in UNIT nanoseconds. */
bool duration_parse(const char *text, uint64_t unit, uint64_t *nanoseconds);
/* Three significant digits: "1.73 s", "563 ms". */
void duration_format(uint64_t nanoseconds, struct text *out);
