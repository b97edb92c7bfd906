#include "model/memory/sampled_accesses.h"

#include "model/profile/cache.h"
#include "model/profile/sample_reader.h"

#include <linux/perf_event.h>

struct kept_accesses {
    struct sampled_accesses public;
    struct data_access *copies; /* by frame */
};

struct sampled_place {
    struct object *object;
    const struct symbol *symbol;
    uint64_t offset;
    frame_id frame;
};

struct search {
    struct kept_accesses *kept;
    VEC(struct sampled_place) places;
    VEC(size_t) starts; /* of each function's places, and their end */
    struct job *job;
};

static void kept_deinit(void *cache)
{
    struct kept_accesses *kept = cache;
    free(kept->public.by_frame);
    free(kept->public.is_fetch);
    free(kept->copies);
    *kept = (struct kept_accesses){0};
}

static const struct cache_class accesses_cache = {sizeof(struct kept_accesses), kept_deinit};

static bool is_page_fault(const struct event *event)
{
    return event->attr.type == PERF_TYPE_SOFTWARE &&
           (event->attr.config == PERF_COUNT_SW_PAGE_FAULTS ||
            event->attr.config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
            event->attr.config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

bool event_is_exact(const struct profile_event *event)
{
    const struct event *recorded = event->recorded;
    /* Without counters perf falls back on cpu-clock:ppp, which is only a timer. */
    bool is_precise = event_precise_ip(recorded) >= 2 && recorded->attr.type != PERF_TYPE_SOFTWARE;
    return is_page_fault(recorded) || is_precise || event_has(recorded, SAMPLE_DATA_SRC);
}

static int by_place(const void *left, const void *right)
{
    const struct sampled_place *a = left, *b = right;
    return COMPARE((uintptr_t)a->object, (uintptr_t)b->object) ?: COMPARE(a->offset, b->offset);
}

static void list_places(const struct profile *profile, struct search *search)
{
    bool *is_listed = NEW(bool, profile->frame_count + 1);
    for (bucket_id i = 0; i < profile->bucket_count; i++) {
        frame_id id = profile->buckets[i].frame;
        const struct frame *frame = profile_frame(profile, id);
        if (!is_listed[id] && frame->object && !frame->is_return)
            vec_push(&search->places, {frame->object, frame_symbol(frame), frame->offset, id});
        is_listed[id] = true;
    }
    free(is_listed);
    vec_sort(&search->places, by_place);
    for (size_t i = 0; i < search->places.count; i++) {
        const struct sampled_place *place = &search->places.items[i];
        if (!i || place[-1].object != place->object || place[-1].symbol != place->symbol)
            vec_push(&search->starts, i);
    }
    vec_push(&search->starts, search->places.count);
}

static void search_function(void *context, size_t index, unsigned worker UNUSED)
{
    struct search *search = context;
    const struct sampled_place *place = search->places.items + search->starts.items[index];
    const struct sampled_place *end = search->places.items + search->starts.items[index + 1];
    job_advance(search->job, 1);
    if (!place->symbol)
        return;
    data_accesses accesses = function_accesses(place->object, place->offset);
    for (; place < end; place++) {
        const struct data_access *access = accesses_find(&accesses, place->offset);
        if (!access)
            continue;
        search->kept->copies[place->frame] = *access;
        search->kept->public.by_frame[place->frame] = &search->kept->copies[place->frame];
    }
    vec_deinit(&accesses);
}

/* Only the fault's address, if it was recorded, tells that the code itself was missing. */
static bool *find_fetches(const struct profile *profile, const struct sampled_accesses *accesses,
                          struct job *job)
{
    enum { LONGEST_INSTRUCTION = 15 };
    bool *is_fetch = NULL;
    struct sample_reader *reader = sample_reader_create(profile);
    for (sample_index i = 0; i < profile->samples.count && !job_cancelled(job); i++) {
        const struct event *event = profile->events[sample_context(profile, i)->event].recorded;
        struct full_sample full;
        if (!is_page_fault(event) || !event_has(event, SAMPLE_ADDR) ||
            !accesses->by_frame[sample_bucket(profile, i)->frame] ||
            !sample_read(reader, i, &full) ||
            full.sample->addr - full.sample->ip >= LONGEST_INSTRUCTION)
            continue;
        is_fetch = is_fetch ?: NEW(bool, profile->samples.count);
        is_fetch[i] = true;
    }
    sample_reader_destroy(reader);
    return is_fetch;
}

const struct sampled_accesses *sampled_accesses_of(struct profile *profile, struct job *job)
{
    struct kept_accesses *kept = profile_cache(profile, &accesses_cache);
    if (kept->copies)
        return &kept->public;
    kept->copies = NEW(struct data_access, profile->frame_count + 1);
    kept->public.by_frame = NEW(const struct data_access *, profile->frame_count + 1);
    struct search search = {kept, .job = job};
    list_places(profile, &search);
    job_begin_stage(job, "Finding data types", search.starts.count - 1);
    job_parallel(job, search.starts.count - 1, search_function, &search);
    kept->public.is_fetch = find_fetches(profile, &kept->public, job);
    vec_deinit(&search.places);
    vec_deinit(&search.starts);
    if (!job_cancelled(job))
        return &kept->public;
    kept_deinit(kept);
    return NULL;
}
