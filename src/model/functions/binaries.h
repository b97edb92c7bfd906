/* Which of a profile's objects are one binary, built again. Functions are matched among objects of
 * one name, so in a diff a binary that was renamed takes the name of its new build. */
#pragma once

#include "model/profile/profile.h"

/* Looks at the objects of the loaded frames, whose symbols have been read. Only a diff needs it. */
void profile_pair_binaries(struct profile *profile);
/* A string id. OBJECT may be NULL. */
uint32_t profile_object_name(struct profile *profile, const struct object *object);
/* Whether a diff compares different builds under that name. */
bool profile_was_rebuilt(const struct profile *profile, uint32_t object_name);
/* Whether it does so under any name, and no event has stacks. */
bool profile_compares_flat_builds(const struct profile *profile);

enum { IN_OLD = 1, IN_NEW = 2 };

/* In a diff, those of the two that mapped OBJECT's code. */
unsigned profile_sides_with(const struct profile *profile, const struct object *object);
