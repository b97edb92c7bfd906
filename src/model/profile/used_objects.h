/* The objects that a profile's samples touch. */
#pragma once

#include "base/vec.h"
#include "model/profile/profile.h"

typedef VEC(struct object *) object_list;

/* Those of the first input that hold a sampled address or a caller, sorted by name, aliases
 * included. With EVERY_MAPPED, all of its objects. */
void profile_used_objects(const struct profile *profile, bool every_mapped, object_list *list);
