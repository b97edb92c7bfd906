/* The groups of the keys that are not about frames, for one sample at a time. What needs the
 * samples' records is read once and kept in the profile. Private to the model; the caller holds
 * the profile's lock. */
#pragma once

#include "model/keys/sort_key.h"

struct sample_groups {
    struct profile *profile;
    const struct sort_key *const *keys;
    size_t count;
    const struct key_column *columns[MAX_SORT_KEYS]; /* NULL where none is needed */
    const uint32_t *own_columns[MAX_SORT_KEYS];
};

/* False if cancelled. */
bool sample_groups_init(struct sample_groups *groups, struct profile *profile,
                        const struct sort_key *const *keys, size_t count, struct job *job);
/* For the KEYth key, which must be a KEY_SAMPLE. */
uint64_t sample_group(const struct sample_groups *groups, size_t key, sample_index sample);
