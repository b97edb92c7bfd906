/* The part of a selection that looks at each sample: by CPU, by time, and by what else a filter
 * asks. Private to the model. */
#pragma once

#include "model/filter/filters.h"
#include "model/profile/profile.h"

struct sample_pass {
    struct profile *profile;
    const struct filters *filters;
    const uint8_t *mask; /* these two as in selection_request */
    bool time_per_input;
    struct job *job;
};

/* What no filter has changed is the profile's own column. */
struct kept_samples {
    uint8_t *mask; /* NULL keeps all */
    const uint64_t *periods;
    const struct cost *bucket_costs;
    bool is_cut; /* `periods` is its own */
};

/* Applies the filters of STAGES. The result is incomplete if the job was cancelled. */
struct kept_samples keep_samples(const struct sample_pass *pass, unsigned stages);
/* The profile may be gone already. */
void kept_samples_deinit(struct kept_samples *kept);
/* The same, but the caller keeps the mask. */
void kept_samples_deinit_costs(struct kept_samples *kept);
