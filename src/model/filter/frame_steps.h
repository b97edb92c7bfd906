/* What each loaded frame becomes in a shape: no frame if hidden, or several if functions are
 * inlined there. Private to the model; the caller holds the profile's lock. */
#pragma once

#include "model/filter/selection.h"
#include "model/owners/frame_owners.h"

struct frame_steps {
    uint32_t *starts;     /* by loaded frame, and one more */
    VEC(frame_id) frames; /* outermost first */
    bool *ends_stack;     /* by loaded frame; NULL unless a filter prunes */
    /* Under --own-code, by loaded frame: what it adds to a stack's library. Otherwise NULL. */
    struct leading_library *libraries;
    VEC(struct frame_owner) owners; /* beside `frames`, where libraries are kept */
};

/* Whether what the LOADED frame called is left out. */
static inline bool frame_steps_end_stack(const struct frame_steps *steps, frame_id loaded)
{
    return steps->ends_stack && steps->ends_stack[loaded];
}

/* Inlines must have been loaded. Unless BY_ADDRESS, one frame stands for all of its function's. */
struct frame_steps frame_steps_of(const struct selection *selection, bool inlines, bool by_address);
/* The same by function, but with the frames that --own-code would take out. */
struct frame_steps frame_steps_with_libraries(const struct selection *selection, bool inlines);
/* For filters to judge: each frame that is left stays itself, with its template's arguments. */
struct frame_steps frame_steps_unmerged(const struct selection *selection, bool inlines);
void frame_steps_deinit(struct frame_steps *steps);

/* The library of each of the profile's stacks, for the caller to free; NULL without --own-code. */
struct leading_library *frame_steps_libraries(const struct frame_steps *steps,
                                              const struct profile *profile);
/* After that, the library of a stack that goes on from CALLERS to the LOADED frame. */
struct leading_library frame_steps_library(const struct frame_steps *steps,
                                           const struct leading_library *of_stacks,
                                           stack_id callers, frame_id loaded);
/* What stands for a stack that has no frame left: its library, or else "[hidden]". */
frame_id frame_of_emptied_stack(const struct selection *selection, struct leading_library library);
