/* The sort keys of branch mode. */
#pragma once

#include "model/keys/basic_keys.h"

/* Ended by a NULL name. */
extern const struct sort_key branch_keys[];

/* Rows by this key are of blocks: the period is their cycles, and the samples are their runs. */
extern const struct sort_key *const block_key;

/* Whether KEY's groups, cast to function_id, are functions: the symbol, or that of a branch's
 * source or target. */
bool key_groups_functions(const struct sort_key *key);
