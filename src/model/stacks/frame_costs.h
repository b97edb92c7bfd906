/* Where in one function the cost lies, for annotation. */
#pragma once

#include "model/filter/selection.h"

struct place_cost {
    uint64_t place;
    struct cost self;      /* sampled here */
    struct cost calls;     /* with a call from here on the stack, once a sample */
    struct cost inclusive; /* either of those, once a sample */
};

struct frame_costs {
    struct place_cost *places; /* by place */
    size_t count;
};

/* Says which place a loaded frame counts for, such as its instruction or its source line, or
 * returns false to pass it over. It is asked once for each frame of the function. */
typedef bool frame_placer(void *context, const struct frame *frame, uint64_t *place);

/* FUNCTION may be an inlined or merged one: then the frames are those of its symbol. With NO_ID the
 * placer is asked about every frame, as for a stripped function that is known only by its bounds.
 * A NULL placer gives frame_lookup_offset, which lies within the sampled or calling instruction. */
struct frame_costs frame_costs_of(const struct selection *selection, struct series series,
                                  function_id function, frame_placer *placer, void *context);
void frame_costs_deinit(struct frame_costs *costs);
