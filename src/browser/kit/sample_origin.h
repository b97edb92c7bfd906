/* Which samples lie behind a row: what the Script view lists, and what `t` looks for threads in. */
#pragma once

#include "model/rows/sample_list.h"

/* It owns its arrays. Zeroed is all samples. */
struct sample_origin {
    VEC(function_id) path;
    bool from_root, to_leaf;
    const struct sort_key *keys[MAX_SORT_KEYS];
    uint64_t groups[MAX_SORT_KEYS];
    size_t key_count;
    struct text description; /* such as "through parse"; not escaped; empty for all samples */
    unsigned serial;         /* changes whenever the rest may have */
};

/* Valid while ORIGIN stays as it is. */
static inline struct sample_match sample_origin_match(const struct sample_origin *origin)
{
    return (struct sample_match){origin->path.items, origin->path.count, origin->from_root,
                                 origin->to_leaf,    origin->keys,       origin->groups,
                                 origin->key_count};
}

/* Makes it all samples again. */
void sample_origin_clear(struct sample_origin *origin);
/* Fills the empty ORIGIN with the samples through FUNCTION. */
void sample_origin_aim(struct sample_origin *origin, const struct profile *profile,
                       function_id function);
struct sample_origin sample_origin_copy(const struct sample_origin *origin);
void sample_origin_deinit(struct sample_origin *origin);
