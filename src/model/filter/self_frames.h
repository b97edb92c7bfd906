/* The frame that takes each bucket's Self once stacks are rewritten, so that --symbols and --dsos
 * can choose what a row shows. Private to the model; the caller holds the profile's lock. */
#pragma once

#include "model/filter/selection.h"

/* Whether those filters need more than the sampled frame. */
bool selection_judges_self_frames(const struct selection *selection);
/* By bucket, for the caller to free. Inlines must have been loaded if any event expands them. */
frame_id *self_frames_of(const struct selection *selection);
