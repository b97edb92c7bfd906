/* The model's private part of a profile: tables that are filled when first needed. Whoever reads or
 * fills them holds the lock, which a thread may take again. */
#pragma once

#include "base/grouping.h"
#include "model/filter/frame_steps.h"
#include "model/profile/function_order.h"
#include "model/profile/id_memo.h"

struct shape;
struct sort_key;

/* The groups of a sort key that needs the samples' records. */
struct key_column {
    const struct sort_key *key;
    uint32_t *codes;            /* by sample */
    struct intern_table groups; /* by code */
};

struct kept_steps {
    char *signature;
    struct frame_steps steps;
};

/* Between one input's events and the profile's. */
struct event_map {
    uint16_t *in_profile, *in_input;
};

struct profile_cache {
    pthread_mutex_t lock;
    struct event_map *event_maps; /* by input; they never change, and need no lock */
    _Atomic uint64_t selections;  /* how many were made */

    struct intern_table function_keys;   /* ids are function ids */
    struct intern_table late_frame_keys; /* ids count from profile.frame_count */
    /* A loaded frame's inlined frames, outermost first: inline_frames[inline_starts[frame]]... */
    uint32_t *inline_starts;
    VEC(frame_id) inline_frames;

    struct shape *shapes[3];    /* the most recently used first */
    struct kept_steps steps[2]; /* for single stacks, without inlines and with them */
    _Atomic(struct function_ranks *) ranks;
    VEC(struct key_column) columns;
    function_id *parents;     /* by stack, for the `parent` key */
    sample_index *time_order; /* the samples by time */
    struct grouping samples_by_event;
    struct id_memo by_frame, by_context; /* scratch, for whoever holds the lock */
};

struct profile *profile_create(struct input **inputs, size_t count,
                               const struct profile_options *options);
bool profile_gather_events(struct profile *profile, struct error *error);

static inline void profile_lock(const struct profile *profile)
{
    pthread_mutex_lock(&profile->cache->lock);
}

static inline void profile_unlock(const struct profile *profile)
{
    pthread_mutex_unlock(&profile->cache->lock);
}
