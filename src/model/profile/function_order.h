/* An order of functions that is the same in every run. Most rows of a report tie on cost and are
 * ordered by name; ranking all functions once spares each later sort the comparing of long names.
 */
#pragma once

#include "model/profile/profile.h"

/* Each function's place in the order. Once published it is read without the profile's lock. */
struct function_ranks {
    struct function_ranks *older;
    uint32_t count;
    uint32_t of_function[];
};

/* By name, then by object and place. */
int function_order(const struct profile *profile, function_id a, function_id b);

/* Makes function_order fast, at the price of demangling every name. Needs no lock. */
void profile_rank_functions(struct profile *profile);

/* The last ranking, or NULL. */
const struct function_ranks *profile_function_ranks(const struct profile *profile);
/* The function's place in that order, or NO_ID if it is newer than the last ranking. */
uint32_t function_rank(const struct function_ranks *ranks, function_id function);
