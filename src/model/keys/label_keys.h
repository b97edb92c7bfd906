/* The sort keys of the labels that imported samples carry: `labels` for all of a sample's, and
 * `label:KEY` for the value of one. */
#pragma once

#include "model/keys/sort_key.h"

/* Ended by a NULL name. */
extern const struct sort_key label_keys[];

/* Those of the second kind that have been asked for. Zeroed is empty. */
typedef VEC(struct sort_key *) named_label_keys;

/* NULL unless NAME is `label:KEY`. */
const struct sort_key *named_label_keys_find(named_label_keys *keys, const char *name);
void named_label_keys_deinit(named_label_keys *keys);
