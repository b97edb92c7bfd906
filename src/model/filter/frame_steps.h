/* What each loaded frame becomes in a shape: no frame if hidden, or several if functions are
 * inlined there. Private to the model; the caller holds the profile's lock. */
#pragma once

#include "model/filter/selection.h"

struct frame_steps {
    uint32_t *starts;     /* by loaded frame, and one more */
    VEC(frame_id) frames; /* outermost first */
};

/* Inlines must have been loaded. Unless BY_ADDRESS, one frame stands for all of its function's. */
struct frame_steps frame_steps_of(const struct selection *selection, bool inlines, bool by_address);
void frame_steps_deinit(struct frame_steps *steps);
