/* Gives each frame in folded code the function that its caller called, where that can be told. */
#pragma once

#include "model/build/builder.h"

/* Whether a sample lies in such code, so that even a profile without stacks needs its caller. */
bool profile_needs_folded_callers(const struct profile *profile);
/* After the frames are named, and before any is derived or made up. */
void builder_name_folded_frames(struct builder *builder);
