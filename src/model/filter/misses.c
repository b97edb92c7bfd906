#include "model/filter/misses.h"

#include "model/filter/frame_judge.h"
#include "model/filter/self_frames.h"
#include "model/functions/inlines.h"
#include "model/profile/cache.h"

static void ask_about_self_frames(const struct selection *selection, struct frame_judge *judge)
{
    frame_id *frames = self_frames_of(selection);
    for (bucket_id i = 0; i < selection->profile->bucket_count; i++)
        judge_frame(judge, frames[i]);
    free(frames);
}

static bool ask_about_code(const struct selection *selection, const struct matcher *matcher,
                           struct job *job)
{
    struct profile *profile = selection->profile;
    unsigned stage = matcher_stages(matcher);
    bool inlines = selection_judges_inlines(selection, stage);
    uint8_t *is_sampled = NEW(uint8_t, profile->frame_count);
    for (bucket_id i = 0; stage == STAGE_LEAF && i < profile->bucket_count; i++)
        is_sampled[profile->buckets[i].frame] = true;
    struct frame_judge judge = {profile, matcher};
    profile_lock(profile);
    bool ready = !inlines || profile_load_inlines(profile, job);
    for (frame_id frame = 0; ready && frame < profile->frame_count; frame++)
        if (stage != STAGE_LEAF || is_sampled[frame])
            judge_place(&judge, frame,
                        inlines && (stage != STAGE_LEAF || profile->options.inlines_stand_alone));
    if (ready && stage == STAGE_LEAF && selection_judges_self_frames(selection))
        ask_about_self_frames(selection, &judge);
    profile_unlock(profile);
    frame_judge_deinit(&judge);
    free(is_sampled);
    return ready;
}

bool selection_describe_misses(const struct selection *selection, const struct filter *filter,
                               struct job *job, struct text *out)
{
    struct profile *profile = selection->profile;
    const struct filter_class *class = &filter_classes[filter->kind];
    if (!class->subject || !class->subject->noun || !profile->bucket_count)
        return false;
    struct matcher *matcher = matcher_create(&selection->filters, class->stage,
                                             &(struct filter_scope){.profile = profile});
    for (context_id i = 0; class->stage == STAGE_THREAD && i < profile->context_count; i++)
        judge_context(matcher, profile, &profile->contexts[i]);
    bool has_misses = (class->stage == STAGE_THREAD || ask_about_code(selection, matcher, job)) &&
                      matcher_describe_misses(matcher, filter, profile, out);
    matcher_destroy(matcher);
    return has_misses;
}
