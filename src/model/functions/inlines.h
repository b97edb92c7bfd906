/* The functions that are inlined at a profile's frames. Private to the model; the caller holds the
 * profile's lock. */
#pragma once

#include "model/profile/profile.h"

/* Looks up the inlined functions of every loaded frame, once. False if cancelled. */
bool profile_load_inlines(struct profile *profile, struct job *job);
/* After that, a loaded frame's inlined frames, outermost first. ONLY_MOVED, which takes
 * profile_compares_flat_builds, keeps those of functions that one build calls and another inlines.
 */
const frame_id *profile_inlined_frames(const struct profile *profile, frame_id frame,
                                       bool only_moved, size_t *count);
