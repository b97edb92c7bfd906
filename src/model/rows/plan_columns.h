/* The part of planning that turns the names in --sort, --fields and --order-by into keys, columns
 * and an order. Only plan.c uses it. */
#pragma once

#include "model/rows/plan.h"

static inline bool names_replace_default(const char *names)
{
    return names && *names != '+';
}

static inline bool plan_is_of_branches(const struct row_plan *plan)
{
    return plan->mode == ROWS_OF_BRANCHES || plan->mode == ROWS_OF_BLOCKS;
}

/* The key for the tracepoints' field at PLACE, or NULL. */
const struct sort_key *plan_trace_field(const struct row_plan *plan, const struct plan_facts *facts,
                                        size_t place);
/* PLAN has its mode and its `sort`. */
bool plan_choose_columns(struct row_plan *plan, const struct plan_facts *facts,
                         struct error *error);
