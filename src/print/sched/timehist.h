/* The text of `sched timehist`: a line for each turn of a thread on a CPU, and their sums. */
#pragma once

#include "model/filter/matcher.h"
#include "model/profile/time_ranges.h"
#include "script/tracepoints/tracepoints.h"

struct timehist_style {
    bool no_stacks, idle_only, migrations, wakeups, next, cpu_visual, priority, state,
        pre_migration;
    bool summary_only, with_summary;
    unsigned max_stack;
    bool with_inlines;
};

struct timehist_request {
    const struct profile *profile;
    struct tracepoints *tracepoints;
    const struct matcher *matcher; /* chooses threads and CPUs */
    const void *priorities;        /* of number_list_syntax; or NULL */
    struct time_range window;
    struct timehist_style style;
};

/* Prints on standard output. */
bool print_timehist(const struct timehist_request *request, struct error *error);
