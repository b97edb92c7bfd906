/* `c2c --stdio`, with the tables and columns of `perf c2c report`. */
#pragma once

#include "model/memory/contention.h"

#include <stdio.h>

struct c2c_style {
    bool statistics_only, no_chains;
    unsigned node_detail; /* 0: nodes; 1: their shares; 2: their CPUs */
};

void print_c2c(FILE *out, const struct contention *contention, const struct c2c_style *style);
