/* What the CPU says of an entry in a branch stack. */
#pragma once

#include "perfdata/recording.h"

/* "" if it was not recorded. */
const char *branch_type_name(const struct branch_entry *branch);
/* NULL if it was not recorded. */
const char *branch_speculation_name(const struct branch_entry *branch);

/* A branch's counters are packed in one word. Zero where the recording does not say how. */
struct counter_packing {
    unsigned count, width;
};

struct counter_packing branch_counter_packing(const struct recording *recording);
