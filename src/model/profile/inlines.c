#include "model/profile/inlines.h"

#include "model/profile/cache.h"
#include "model/profile/frames_by_object.h"
#include "model/profile/functions.h"
#include "model/profile/identities.h"

/* A loaded frame's inlined frames, outermost first: frames[starts[frame]]... */
struct inlines {
    uint32_t *starts;
    VEC(frame_id) frames;
};

static void inlines_deinit(void *cache)
{
    struct inlines *inlines = cache;
    free(inlines->starts);
    vec_deinit(&inlines->frames);
}

static const struct cache_class inlines_cache = {sizeof(struct inlines), inlines_deinit};

struct found_inline {
    const char *name;
    uint32_t origin;
};

struct found_inlines {
    struct found_inline *chain; /* innermost first */
    size_t count;
};

struct search {
    const struct profile *profile;
    struct found_inlines *found; /* by frame */
    struct job *job;
};

static void search_object(void *context, const frame_id *frames, size_t count)
{
    struct search *search = context;
    for (size_t i = 0; i < count && !job_cancelled(search->job); i++) {
        const struct frame *frame = profile_frame(search->profile, frames[i]);
        struct inline_frame chain[MAX_INLINE_DEPTH];
        struct found_inlines *found = &search->found[frames[i]];
        if (frame->inferred != INFERRED_FUNCTION)
            found->count = object_inline_names_at(frame->object, frame_lookup_offset(frame), chain);
        if (found->count)
            found->chain = NEW(struct found_inline, found->count);
        for (size_t depth = 0; depth < found->count; depth++)
            found->chain[depth] = (struct found_inline){chain[depth].name, chain[depth].origin};
        job_advance(search->job, 1);
    }
}

static void add_frames(struct profile *profile, struct inlines *inlines,
                       const struct found_inlines *found)
{
    body_list bodies = {0};
    for (frame_id host = 0; host < profile->frame_count; host++)
        for (size_t i = found[host].count; i--;)
            vec_push(&bodies,
                     profile_inlined_body(profile, profile_frame(profile, host)->object,
                                          found[host].chain[i].name, found[host].chain[i].origin));
    profile_settle_bodies(profile, NULL);
    profile_label_namesakes(profile);
    inlines->starts = NEW(uint32_t, profile->frame_count + 1);
    for (frame_id host = 0; host < profile->frame_count; host++) {
        for (unsigned depth = 1; depth <= found[host].count; depth++) {
            const struct identity *identity = bodies.items[inlines->frames.count]->identity;
            vec_push(&inlines->frames, profile_inlined_frame(profile, host, identity, depth));
        }
        inlines->starts[host + 1] = (uint32_t)inlines->frames.count;
    }
    vec_deinit(&bodies);
}

bool profile_load_inlines(struct profile *profile, struct job *job)
{
    struct inlines *inlines = profile_cache(profile, &inlines_cache);
    if (inlines->starts)
        return true;
    job_begin_stage(job, "Reading inlined functions", profile->frame_count);
    struct search search = {profile, NEW(struct found_inlines, profile->frame_count), job};
    bool whole = for_frames_by_object(profile, job, search_object, &search);
    if (whole)
        add_frames(profile, inlines, search.found);
    for (frame_id host = 0; host < profile->frame_count; host++)
        free(search.found[host].chain);
    free(search.found);
    return whole;
}

const frame_id *profile_inlined_frames(const struct profile *profile, frame_id frame, size_t *count)
{
    const struct inlines *inlines = profile_cache(profile, &inlines_cache);
    const uint32_t *starts = inlines->starts;
    *count = starts[frame + 1] - starts[frame];
    return *count ? inlines->frames.items + starts[frame] : NULL;
}
