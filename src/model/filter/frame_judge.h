/* Asks a matcher about a profile's frames: once for each function. Private to the model; the caller
 * holds the profile's lock. */
#pragma once

#include "model/filter/matcher.h"
#include "model/profile/profile.h"
#include "model/waiting/waits.h"

struct judged_function {
    struct code_verdict verdict;
    const struct object *object; /* one function can lie in several files of one name */
    bool known;
};

typedef VEC(struct judged_function) judged_functions;

/* Set the first three. */
struct frame_judge {
    struct profile *profile;
    const struct matcher *matcher;
    bool only_moved_inlines;   /* as for profile_inlined_frames */
    judged_functions judged;   /* by function */
    struct intern_table tiers; /* of generated functions */
    judged_functions judged_tiers;
    struct text label;
};

struct code_verdict judge_frame(struct frame_judge *judge, frame_id id);
/* A loaded frame together with the functions inlined there, which must have been loaded. */
struct code_verdict judge_place(struct frame_judge *judge, frame_id frame, bool inlines);
void frame_judge_deinit(struct frame_judge *judge);

static inline bool judge_context(const struct matcher *matcher, const struct profile *profile,
                                 const struct context *context)
{
    struct thread_facts thread = {context->pid,
                                  context->tid,
                                  profile_string(profile, context->comm),
                                  profile,
                                  context->labels,
                                  context_state(profile, context),
                                  context_is_idle(profile, context)};
    return matcher_keeps_thread(matcher, &thread);
}
