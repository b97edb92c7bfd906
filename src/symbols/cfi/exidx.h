/* 32-bit Arm's own unwind tables, .ARM.exidx and .ARM.extab. They describe a function's body
 * only, so they are wrong for a sample in its first and last few instructions. */
#pragma once

#include "symbols/cfi/cfi.h"

struct exidx_table {
    struct unwind_section index, extra;
};

/* False if the table has no entry for ADDRESS, or one that says "cannot unwind". */
bool exidx_rule_at(const struct exidx_table *table, uint64_t address, struct unwind_rule *rule);
/* The linker merges neighbours that unwind alike, so the bounds may hold several functions. */
bool exidx_bounds(const struct exidx_table *table, uint64_t address, uint64_t *start,
                  uint64_t *end);
