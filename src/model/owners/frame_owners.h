/* Whose code a profile's frames are, worked out once for each function. The caller holds the
 * profile's lock. */
#pragma once

#include "model/owners/owners.h"

struct frame_owners;

struct frame_owner {
    uint8_t rank; /* enum library_rank */
    uint8_t role; /* enum runtime_role */
};

/* Valid until it is next called with other rules. */
struct frame_owners *frame_owners_of(struct profile *profile, const owner_rules *rules);
struct frame_owner frame_owner(struct frame_owners *owners, frame_id id);
/* The made-up frame that stands for the library of the frame ID. */
frame_id library_frame(struct frame_owners *owners, frame_id id);
/* Whether a loaded frame, or with INLINES any function that is inlined there, is the user's. */
bool place_has_own_code(struct frame_owners *owners, frame_id frame, bool inlines);

/* Of a stack's frames so far, from the outermost in, the one whose library it is put down to. */
struct leading_library {
    frame_id frame;
    enum library_rank rank; /* NO_LIBRARY while there is none */
};

static inline struct leading_library library_after(struct leading_library outer,
                                                   struct leading_library inner)
{
    return inner.rank > outer.rank ? inner : outer;
}
