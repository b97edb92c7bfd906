#include "model/functions/inlines.h"

#include "model/functions/binaries.h"
#include "model/functions/frames_by_object.h"
#include "model/functions/functions.h"
#include "model/functions/identities.h"
#include "model/profile/cache.h"

/* A loaded frame's inlined frames, outermost first: frames[starts[frame]]... */
struct inline_table {
    uint32_t *starts;
    VEC(frame_id) frames;
};

struct inlines {
    struct inline_table all, moved;
};

static void inlines_deinit(void *cache)
{
    struct inlines *inlines = cache;
    free(inlines->all.starts);
    vec_deinit(&inlines->all.frames);
    free(inlines->moved.starts);
    vec_deinit(&inlines->moved.frames);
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

static void add_frames(struct profile *profile, struct inline_table *inlines,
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

static void list_moved(const struct profile *profile, const struct inline_table *all,
                       struct inline_table *moved)
{
    struct intern_table called = {0}; /* functions, each with a build */
    for (frame_id id = 0; id < profile->frame_count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        intern(&called, (uint64_t[]){frame->function, (uintptr_t)frame->object},
               sizeof(uint64_t[2]));
    }
    bool *is_moved = NEW(bool, profile->functions.count);
    vec_each (id, &all->frames) {
        const struct frame *frame = profile_frame(profile, *id);
        uint64_t key[] = {frame->function, (uintptr_t)frame->object};
        is_moved[frame->function] |= !profile_function(profile, frame->function)->inlined &&
                                     intern_find(&called, key, sizeof key) == NO_ID;
    }
    moved->starts = NEW(uint32_t, profile->frame_count + 1);
    for (frame_id host = 0; host < profile->frame_count; host++) {
        for (uint32_t i = all->starts[host]; i < all->starts[host + 1]; i++)
            if (is_moved[profile_frame(profile, all->frames.items[i])->function])
                vec_push(&moved->frames, all->frames.items[i]);
        moved->starts[host + 1] = (uint32_t)moved->frames.count;
    }
    free(is_moved);
    intern_deinit(&called);
}

bool profile_load_inlines(struct profile *profile, struct job *job)
{
    struct inlines *inlines = profile_cache(profile, &inlines_cache);
    if (inlines->all.starts)
        return true;
    job_begin_stage(job, "Reading inlined functions", profile->frame_count);
    struct search search = {profile, NEW(struct found_inlines, profile->frame_count), job};
    bool whole = for_frames_by_object(profile, job, search_object, &search);
    if (whole)
        add_frames(profile, &inlines->all, search.found);
    if (whole && profile_compares_flat_builds(profile))
        list_moved(profile, &inlines->all, &inlines->moved);
    for (frame_id host = 0; host < profile->frame_count; host++)
        free(search.found[host].chain);
    free(search.found);
    return whole;
}

const frame_id *profile_inlined_frames(const struct profile *profile, frame_id frame,
                                       bool only_moved, size_t *count)
{
    const struct inlines *inlines = profile_cache(profile, &inlines_cache);
    const struct inline_table *table = only_moved ? &inlines->moved : &inlines->all;
    *count = table->starts[frame + 1] - table->starts[frame];
    return *count ? table->frames.items + table->starts[frame] : NULL;
}
