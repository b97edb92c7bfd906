/* The layout of each sampled type with the cost of its fields, as `perf annotate --data-type`
 * prints it. */
#pragma once

#include "annotate/options.h"
#include "model/memory/type_costs.h"

#include <stdio.h>

struct data_types_style {
    const char *only; /* a type's name, with or without its keyword; NULL for all */
    enum cost_unit unit;
    bool is_global; /* percentages are of all samples, and not of the type's */
    double least_percent;
};

/* Returns how many it printed. */
size_t print_data_types(const struct type_costs *costs, const struct data_types_style *style,
                        FILE *out);
