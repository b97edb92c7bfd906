/* Folded stacks name functions, but not their objects. Beside an input that does, such a function
 * is the one of the same name there. */
#pragma once

#include "model/profile/profile.h"

/* Whether it stands for whatever objects an import's functions were in. */
bool object_is_unnamed(const struct object *object);
/* The last step of loading. Of several namesakes, the one with the most Self is taken. */
void profile_house_functions(struct profile *profile, struct job *job);
