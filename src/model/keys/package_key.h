/* The sort key that groups functions by crate, package or namespace. */
#pragma once

#include "model/keys/sort_key.h"

/* A table of one key, ended like the others. */
extern const struct sort_key package_keys[];
