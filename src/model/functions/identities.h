/* Gives bodies their identities, and identities their labels. Bodies are added, and then settled
 * together; only those that share a name with another cost more than a look-up. The caller holds
 * the profile's lock. */
#pragma once

#include "base/job.h"
#include "model/functions/bodies.h"

/* The same arguments give the same body. A new one has no identity until it is settled. */
struct body *profile_symbol_body(struct profile *profile, struct object *object,
                                 const struct symbol *symbol);
struct body *profile_inlined_body(struct profile *profile, struct object *object, const char *name,
                                  uint32_t origin);
/* The new bodies must be all symbols or all inlined. JOB, which lends its workers, may be NULL. */
void profile_settle_bodies(struct profile *profile, struct job *job);
/* Labels the identities that have gained a namesake since the last call. Takes the lock itself. */
void profile_label_namesakes(struct profile *profile);
