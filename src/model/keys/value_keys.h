/* The sort keys value:NAME and exact:NAME, which split cost by a variable. The first puts many
 * distinct numbers into ranges. */
#pragma once

#include "model/keys/sort_key.h"

#define VALUE_KEY_PREFIX "value:"

/* Zeroed is empty. */
typedef VEC(struct sort_key *) value_keys;

/* NULL unless NAME is such a key. It lasts as long as KEYS. */
const struct sort_key *value_keys_find(value_keys *keys, const char *name);
void value_keys_deinit(value_keys *keys);

/* Whether any event holds the registers, without which no value can be read. */
bool profile_has_values(const struct profile *profile);
/* The variable that KEY splits by, or NULL if it is another key. */
const char *value_key_variable(const struct sort_key *key);
