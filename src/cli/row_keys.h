/* For commands whose columns are fixed, `export` and `diff`: the keys of --sort. */
#pragma once

#include "model/keys/sort_key.h"

struct row_keys {
    const struct sort_key *keys[MAX_SORT_KEYS];
    size_t count;
    unsigned needs; /* enum needs */
};

/* An option_parser for a `struct row_keys`. */
bool row_keys_parse(void *field, const char *value, struct error *error);
void row_keys_list(struct text *out);
