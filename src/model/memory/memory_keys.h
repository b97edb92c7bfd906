/* The sort keys of memory samples. */
#pragma once

#include "model/keys/sort_key.h"

/* Ended by a NULL name. */
extern const struct sort_key memory_keys[];
