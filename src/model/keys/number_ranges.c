#include "model/keys/number_ranges.h"

#include <math.h>
#include <stdio.h>

enum { MOST_EVEN_RANGES = 12, MOST_FINE_DECADES = 6, MOST_DECADES = 20 };

static const int round_factors[] = {1, 2, 5};

static int by_size(const void *left, const void *right)
{
    return COMPARE(*(const long double *)left, *(const long double *)right);
}

static void append_bound(const struct number_ranges *ranges, long double bound, struct text *out)
{
    text_printf(out, ranges->are_integers ? "%.0Lf" : "%.17Lg", bound + 0.0L);
}

/* As its label reads, so that a filter of that label keeps the same numbers. */
static void add_bound(struct number_ranges *ranges, long double bound)
{
    struct text text = {0};
    append_bound(ranges, bound, &text);
    vec_push(&ranges->bounds, strtold(text_string(&text), NULL));
    text_deinit(&text);
}

static void divide_evenly(struct number_ranges *ranges, long double least, long double most)
{
    long double wanted = MAX((most - least) / MOST_EVEN_RANGES, (long double)ranges->are_integers);
    long double unit = powl(10, floorl(log10l(wanted))), step = 10 * unit;
    for (size_t i = ARRAY_SIZE(round_factors); i-- > 0;)
        if (unit * round_factors[i] >= wanted)
            step = unit * round_factors[i];
    long double first = floorl(least / step) - 1;
    for (int i = 0; i <= MOST_EVEN_RANGES + 4; i++)
        add_bound(ranges, (first + i) * step);
}

static void divide_by_magnitude(struct number_ranges *ranges, const long double *numbers,
                                size_t count)
{
    long double largest = MAX(-numbers[0], numbers[count - 1]), smallest = largest;
    for (size_t i = 0; i < count; i++)
        smallest = numbers[i] != 0 ? MIN(smallest, fabsl(numbers[i])) : smallest;
    int last = (int)floorl(log10l(largest)) + 1;
    int first = MAX((int)floorl(log10l(smallest)), last - MOST_DECADES);
    size_t factors = last - first > MOST_FINE_DECADES ? 1 : ARRAY_SIZE(round_factors);
    add_bound(ranges, 0);
    for (int decade = first; decade <= last; decade++)
        for (size_t i = 0; i < factors; i++) {
            add_bound(ranges, round_factors[i] * powl(10, decade));
            add_bound(ranges, -round_factors[i] * powl(10, decade));
        }
    vec_sort(&ranges->bounds, by_size);
}

void number_ranges_init(struct number_ranges *ranges, long double *numbers, size_t count,
                        bool are_integers)
{
    *ranges = (struct number_ranges){.are_integers = are_integers};
    qsort(numbers, count, sizeof *numbers, by_size);
    long double least = numbers[0], most = numbers[count - 1];
    long double middle_half = numbers[count * 3 / 4] - numbers[count / 4];
    bool is_far_from_zero = least > most - least || -most > most - least;
    if (is_far_from_zero || 6 * middle_half > most - least)
        divide_evenly(ranges, least, most);
    else
        divide_by_magnitude(ranges, numbers, count);
}

void number_ranges_deinit(struct number_ranges *ranges)
{
    vec_deinit(&ranges->bounds);
}

size_t number_ranges_find(const struct number_ranges *ranges, long double number)
{
    size_t index = 0;
    while (index + 2 < ranges->bounds.count && ranges->bounds.items[index + 1] <= number)
        index++;
    return index;
}

void number_ranges_label(const struct number_ranges *ranges, size_t index, struct text *out)
{
    long double first = ranges->bounds.items[index];
    long double last = ranges->bounds.items[index + 1] - ranges->are_integers;
    append_bound(ranges, first, out);
    if (last == first)
        return;
    text_append(out, ranges->are_integers ? ".." : "..<");
    append_bound(ranges, last, out);
}
