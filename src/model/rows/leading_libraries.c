#include "model/rows/leading_libraries.h"

#include "model/functions/inlines.h"
#include "model/owners/owners.h"
#include "model/profile/cache.h"

enum { MOST_JUDGED = 500 }; /* a function counts from this fraction of the whole */

/* By function, for the caller to free. */
static uint64_t *self_periods(const struct selection *selection, struct series series, bool inlines)
{
    const struct profile *profile = selection->profile;
    uint64_t *of_frames = NEW(uint64_t, profile->frame_count);
    for (bucket_id i = 0; i < profile->bucket_count; i++)
        if (series_has(series, &profile->contexts[profile->buckets[i].context]))
            of_frames[profile->buckets[i].frame] += selection_bucket_cost(selection, i).period;
    uint64_t *periods = NEW(uint64_t, profile->functions.count);
    for (frame_id id = 0; id < profile->frame_count; id++) {
        size_t count = 0;
        const frame_id *inlined =
            inlines ? profile_inlined_frames(profile, id, false, &count) : NULL;
        periods[profile_frame(profile, count ? inlined[count - 1] : id)->function] += of_frames[id];
    }
    free(of_frames);
    return periods;
}

bool libraries_lead(const struct selection *selection, struct series series, struct job *job)
{
    struct profile *profile = selection->profile;
    if (filters_have(&selection->filters, FILTER_OWN_CODE) || series.event >= profile->event_count)
        return false;
    bool inlines = selection_expands_inlines(selection, series.event);
    uint64_t least = selection_total(selection, series, true).period / MOST_JUDGED;
    uint64_t own = 0, of_libraries = 0;
    struct owner_judge judge = {&selection->filters.owners, .is_quick = !inlines};
    profile_lock(profile);
    bool is_ready = !inlines || profile_load_inlines(profile, job);
    uint64_t *periods = is_ready ? self_periods(selection, series, inlines) : NULL;
    for (function_id id = 0; periods && id < profile->functions.count; id++) {
        if (periods[id] <= least)
            continue;
        struct written_code code = written_code_of(profile, id);
        *(judge_owner(&judge, &code).rank ? &of_libraries : &own) += periods[id];
    }
    profile_unlock(profile);
    owner_judge_deinit(&judge);
    free(periods);
    return of_libraries > own;
}
