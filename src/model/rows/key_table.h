/* All the built-in sort keys as one list. */
#pragma once

#include "model/branch/branch_keys.h"
#include "model/keys/basic_keys.h"
#include "model/memory/memory_keys.h"

/* The Nth key, or NULL after the last: for help and menus. */
const struct sort_key *sort_key_at(size_t index);
/* A key by name or alias, or by a start of its name as in perf (`sym`), or NULL. Keys that depend
 * on the recording, such as tracepoint fields, are made by their own layer; such a key must live as
 * long as the profile. */
const struct sort_key *sort_key_find(const char *name);
