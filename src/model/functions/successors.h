/* Finds a profile's functions again in the one that takes its place, as in a live recording. */
#pragma once

#include "model/profile/profile.h"

/* Equal for one function in any profile, whatever its namesakes are. */
uint64_t function_mark(const struct profile *profile, function_id id);

/* Set the two profiles and zero the rest. No query may run on either while it is used. */
struct succession {
    const struct profile *old;
    struct profile *new;

    /* Private. */
    struct intern_table marks;
    VEC(function_id) functions;
};

/* Whether the old profile's objects last as long as the new profile. */
bool succession_keeps_objects(const struct succession *succession);
/* The new profile gains a function that it has no samples of, where it can. Takes NO_ID. */
function_id successor_of(struct succession *succession, function_id id);
uint32_t successor_of_string(struct succession *succession, uint32_t string);
void succession_deinit(struct succession *succession);
