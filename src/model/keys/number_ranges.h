/* Divides many numbers into a few ranges with round bounds: of equal width, or where most numbers
 * are small beside the largest, growing as 1, 2, 5, 10. */
#pragma once

#include "base/text.h"
#include "base/vec.h"

#include <stdbool.h>

struct number_ranges {
    VEC(long double) bounds; /* rising; a range ends just before the next bound */
    bool are_integers;
};

/* NUMBERS are finite, and not all equal. They are reordered. */
void number_ranges_init(struct number_ranges *ranges, long double *numbers, size_t count,
                        bool are_integers);
void number_ranges_deinit(struct number_ranges *ranges);

/* For one of those numbers. */
size_t number_ranges_find(const struct number_ranges *ranges, long double number);
/* `100..199`, or for fractions `0.5..<1`. */
void number_ranges_label(const struct number_ranges *ranges, size_t index, struct text *out);
