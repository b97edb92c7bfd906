#include "model/rows/leading_libraries.h"

#include "model/functions/inlines.h"
#include "model/owners/owners.h"
#include "model/profile/cache.h"
#include "model/rows/hottest.h"

enum { MOST_JUDGED = 500 }; /* a function counts from this fraction of the whole */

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
    struct cost *costs = is_ready ? self_costs(selection, series, inlines) : NULL;
    for (function_id id = 0; costs && id < profile->functions.count; id++) {
        if (costs[id].period <= least)
            continue;
        struct written_code code = written_code_of(profile, id);
        *(judge_owner(&judge, &code).rank ? &of_libraries : &own) += costs[id].period;
    }
    profile_unlock(profile);
    owner_judge_deinit(&judge);
    free(costs);
    return of_libraries > own;
}
