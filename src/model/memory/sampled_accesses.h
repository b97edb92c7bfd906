/* The data that each sampled instruction touched. */
#pragma once

#include "base/job.h"
#include "model/profile/profile.h"
#include "symbols/data/data_access.h"

struct sampled_accesses {
    const struct data_access **by_frame; /* of the loaded frames; NULL where none is known */
    bool *is_fetch; /* by sample, or NULL: a page fault on the instruction's own bytes */
};

/* Worked out at the first call, and kept in the profile. NULL if cancelled. The caller holds the
 * profile's lock. */
const struct sampled_accesses *sampled_accesses_of(struct profile *profile, struct job *job);

/* May be NULL. */
static inline const struct data_access *sample_access(const struct sampled_accesses *accesses,
                                                      const struct profile *profile,
                                                      sample_index sample)
{
    return accesses->is_fetch && accesses->is_fetch[sample]
               ? NULL
               : accesses->by_frame[sample_bucket(profile, sample)->frame];
}

/* Whether its samples point at the very instruction: page faults and precise events. */
bool event_is_exact(const struct profile_event *event);
/* What to say of the others wherever their accesses are shown. */
#define SKID_NOTE "the event is not precise, so a sample may lie after the access"
