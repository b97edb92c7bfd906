#include "model/functions/frames_by_object.h"

#include "base/grouping.h"

struct run {
    const frame_id *frames;
    size_t count;
};

struct sharing {
    VEC(struct run) runs;
    void (*task)(void *context, const frame_id *frames, size_t count);
    void *context;
};

static int longest_first(const void *a, const void *b)
{
    return COMPARE(((const struct run *)b)->count, ((const struct run *)a)->count);
}

static void do_run(void *context, size_t index, unsigned worker UNUSED)
{
    const struct sharing *sharing = context;
    const struct run *run = &sharing->runs.items[index];
    sharing->task(sharing->context, run->frames, run->count);
}

bool for_frames_by_object(const struct profile *profile, struct job *job,
                          void (*task)(void *context, const frame_id *frames, size_t count),
                          void *context)
{
    struct intern_table objects = {0};
    uint32_t *object_of = NEW(uint32_t, profile->frame_count);
    for (frame_id id = 0; id < profile->frame_count; id++) {
        const struct object *object = profile_frame(profile, id)->object;
        object_of[id] = object ? intern_u64(&objects, (uintptr_t)object) : NO_ID;
    }
    struct grouping grouping = grouping_of(object_of, profile->frame_count, objects.count);
    struct sharing sharing = {.task = task, .context = context};
    for (uint32_t i = 0; i < objects.count; i++) {
        struct run run;
        run.frames = grouping_members(&grouping, i, &run.count);
        vec_push(&sharing.runs, run);
    }
    vec_sort(&sharing.runs, longest_first);
    bool whole = job_parallel(job, sharing.runs.count, do_run, &sharing);
    vec_deinit(&sharing.runs);
    grouping_deinit(&grouping);
    free(object_of);
    intern_deinit(&objects);
    return whole;
}
