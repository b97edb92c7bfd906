#include "model/stacks/sample_stack.h"

#include "model/filter/frame_steps.h"
#include "model/functions/functions.h"
#include "model/functions/inlines.h"
#include "model/profile/cache.h"
#include "model/stacks/shape.h"
#include "model/stacks/stack_rules.h"
#include "model/waiting/waits.h"

typedef VEC(frame_id) frame_list;

struct kept_steps {
    char *signature;
    struct frame_steps steps;
};

enum { KEPT_STEPS = 2 }; /* without inlines, and with them */

static void steps_deinit(void *cache)
{
    struct kept_steps *kept = cache;
    for (size_t i = 0; i < KEPT_STEPS; i++) {
        free(kept[i].signature);
        frame_steps_deinit(&kept[i].steps);
    }
}

static const struct cache_class steps_cache = {KEPT_STEPS * sizeof(struct kept_steps),
                                               steps_deinit};

static const struct frame_steps *steps_for(const struct selection *selection, bool inlines)
{
    struct kept_steps *both = profile_cache(selection->profile, &steps_cache);
    struct kept_steps *kept = &both[inlines];
    char *signature = shape_signature(selection, SHAPE_ADDRESSES);
    if (!kept->signature || strcmp(kept->signature, signature)) {
        if (inlines)
            profile_load_inlines(selection->profile, NULL);
        frame_steps_deinit(&kept->steps);
        kept->steps = frame_steps_of(selection, inlines, true);
    }
    free(kept->signature);
    kept->signature = signature;
    return &kept->steps;
}

static void add_innermost_first(frame_list *frames, const struct frame_steps *steps,
                                frame_id loaded)
{
    if (frame_steps_end_stack(steps, loaded))
        frames->count = 0;
    for (uint32_t i = steps->starts[loaded + 1]; i-- > steps->starts[loaded];)
        vec_push(frames, steps->frames.items[i]);
}

static struct leading_library library_of(const struct profile *profile,
                                         const struct frame_steps *steps,
                                         const struct bucket *bucket)
{
    struct leading_library library = frame_steps_library(steps, NULL, NO_ID, bucket->frame);
    for (stack_id at = bucket_callers(profile, bucket); at != NO_ID;
         at = profile->stacks[at].parent)
        library = library_after(frame_steps_library(steps, NULL, NO_ID, profile->stacks[at].frame),
                                library);
    return library;
}

static void fold_recursion(const struct profile *profile, frame_list *frames)
{
    struct fold fold = {0};
    for (size_t i = frames->count; i-- > 0;) {
        fold_push(&fold, profile_frame(profile, frames->items[i])->function);
        fold_top(&fold)->value = frames->items[i];
    }
    for (frames->count = 0; fold.depth; fold.depth--)
        vec_push(frames, fold_top(&fold)->value);
    fold_deinit(&fold);
}

frame_id *selection_bucket_stack(const struct selection *selection, const struct bucket *bucket,
                                 size_t *count)
{
    struct profile *profile = selection->profile;
    frame_list frames = {0};
    profile_lock(profile);
    const struct frame_steps *steps = steps_for(
        selection, selection_expands_inlines(selection, profile->contexts[bucket->context].event));
    add_innermost_first(&frames, steps, bucket->frame);
    for (stack_id at = bucket_callers(profile, bucket); at != NO_ID;
         at = profile->stacks[at].parent)
        add_innermost_first(&frames, steps, profile->stacks[at].frame);
    if (!frames.count)
        vec_push(&frames, frame_of_emptied_stack(selection, library_of(profile, steps, bucket)));
    profile_unlock(profile);

    if (filters_have(&selection->filters, FILTER_FOLD_RECURSION))
        fold_recursion(profile, &frames);
    size_t limit = selection->max_stack ?: SIZE_MAX;
    *count = 0;
    for (size_t real = 0; *count < frames.count && real < limit; ++*count)
        real += counts_toward_max_stack(profile, frames.items[*count]);
    return frames.items;
}

frame_id *selection_stack(const struct selection *selection, sample_index sample, size_t *count)
{
    struct bucket whole =
        bucket_whole(selection->profile, sample_bucket(selection->profile, sample));
    return selection_bucket_stack(selection, &whole, count);
}
