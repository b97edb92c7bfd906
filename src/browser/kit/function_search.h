/* Asks the pattern after `/` about functions, once for each, and about the stacks through them. */
#pragma once

#include "base/pattern.h"
#include "model/stacks/call_forest.h"

struct function_search {
    const struct profile *profile;
    struct pattern pattern;
    VEC(uint8_t) verdicts;
    struct text label;
};

void function_search_init(struct function_search *search, const struct profile *profile,
                          const char *text);
void function_search_deinit(struct function_search *search);
bool function_search_matches(struct function_search *search, function_id function);
/* The cost of the stacks with a matching name. */
struct cost function_search_cost(struct function_search *search, const struct call_forest *forest);
/* A copy of FOREST with only those stacks. The caller frees its nodes. */
struct call_forest function_search_narrow(struct function_search *search,
                                          const struct call_forest *forest);
