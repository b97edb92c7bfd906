/* What each loaded frame becomes in a shape: no frame if hidden, or several if functions are
 * inlined there. Private to the model; the caller holds the profile's lock. */
#pragma once

#include "model/filter/matcher.h"
#include "model/filter/selection.h"

struct frame_steps {
    uint32_t *starts;     /* by loaded frame, and one more */
    VEC(frame_id) frames; /* outermost first */
};

/* Inlines must have been loaded. Unless BY_ADDRESS, one frame stands for all of its function's. */
struct frame_steps frame_steps_of(const struct selection *selection, bool inlines, bool by_address);
void frame_steps_deinit(struct frame_steps *steps);

/* Asks a matcher about each function only once. */
struct function_judge {
    struct profile *profile;
    const struct matcher *matcher;
    bool merges_templates;
    VEC(struct judged_function) judged; /* by function */
    struct text label;
};

struct judged_function {
    struct code_verdict verdict;
    const struct object *object; /* one function can lie in several files of one name */
    bool known;
};

struct function_judge function_judge_for(struct profile *profile, const struct filters *filters,
                                         const struct matcher *matcher);
struct code_verdict judge_frame(struct function_judge *judge, frame_id frame);
void function_judge_deinit(struct function_judge *judge);

static inline void verdict_add(struct code_verdict *sum, struct code_verdict more)
{
    sum->focus |= more.focus;
    sum->as_sampled |= more.as_sampled;
    sum->excluded |= more.excluded;
    sum->hidden |= more.hidden;
}
