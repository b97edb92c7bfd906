/* gcc gives the inlined code of a local function only its last name, and so does any compiler with
 * only line tables. To match such a function with a build that did not inline it, it needs the
 * name that its symbol has there. */
#pragma once

#include "model/functions/bodies.h"

/* Renames each inlined one of BODIES that is described just as a symbol among them is. */
void complete_short_names(struct profile *profile, struct body **bodies, size_t count);
