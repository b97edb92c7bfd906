/* The sort keys of the data that the sampled instruction touched: type, typeoff and typecln. */
#pragma once

#include "model/keys/sort_key.h"

/* Ends with a zeroed one. */
extern const struct sort_key type_keys[];

bool is_type_key(const struct sort_key *key);
