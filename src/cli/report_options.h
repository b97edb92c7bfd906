/* The flags of `report`. */
#pragma once

#include "cli/options.h"
#include "print/text/report.h"

struct report_options {
    struct report_style style;
    enum choice explorer, branch_stack;
    bool stats, tasks, mmaps;
    bool memory, branch_history, total_cycles;
    const char *parent_pattern, *time_quantum;
};

extern const struct option_spec report_rows[], report_chain_rows[];
