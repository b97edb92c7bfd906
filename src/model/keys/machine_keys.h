/* Sort keys about the machine's state at a sample, and perf's rarer keys about threads. */
#pragma once

#include "model/keys/sort_key.h"

/* Ended by a NULL name. */
extern const struct sort_key machine_keys[];
extern const struct sort_key *const parallelism_key;
