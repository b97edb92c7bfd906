#include "model/profile/inlines.h"

#include "model/profile/cache.h"
#include "model/profile/frames_by_object.h"
#include "model/profile/functions.h"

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

struct found_inlines {
    const char **names; /* innermost first */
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
        found->count = object_inline_names_at(frame->object, frame_lookup_offset(frame), chain);
        if (found->count)
            found->names = NEW(const char *, found->count);
        for (size_t depth = 0; depth < found->count; depth++)
            found->names[depth] = chain[depth].name;
        job_advance(search->job, 1);
    }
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
        inlines->starts = NEW(uint32_t, profile->frame_count + 1);
    for (frame_id host = 0; host < profile->frame_count; host++) {
        struct found_inlines found = search.found[host];
        for (unsigned depth = 1; whole && depth <= found.count; depth++)
            vec_push(&inlines->frames,
                     profile_inlined_frame(profile, host, found.names[found.count - depth], depth));
        if (whole)
            inlines->starts[host + 1] = (uint32_t)inlines->frames.count;
        free(found.names);
    }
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
