#include "cli/data_advice.h"

#include "model/keys/value_keys.h"
#include "model/memory/sampled_accesses.h"
#include "model/memory/type_keys.h"
#include "model/profile/cache.h"

void advise_on_skid(const struct settings *settings, const struct profile *profile)
{
    for (size_t i = 0; i < profile->event_count && !settings->quiet; i++)
        if (profile->events[i].total.samples && !event_is_exact(&profile->events[i])) {
            complain("warning: %s: %s", profile->events[i].name, SKID_NOTE);
            return;
        }
}

static bool is_ever_read(const struct sort_key *key, struct profile *profile, struct job *job)
{
    uint32_t absent = profile_intern(profile, "-"),
             unavailable = profile_intern(profile, "unavailable");
    profile_lock(profile);
    const uint32_t *labels = key->column(key, profile, job);
    profile_unlock(profile);
    for (size_t i = 0; labels && i < profile->samples.count; i++)
        if (labels[i] != absent && labels[i] != unavailable)
            return true;
    return !labels;
}

void advise_on_data(struct settings *settings, const struct row_plan *plan, struct profile *profile)
{
    bool asks_types = false, asks_values = filters_have(&settings->question.filters, FILTER_VALUE);
    if (settings->quiet)
        return;
    for (size_t i = 0; i < plan->key_count; i++) {
        const char *variable = value_key_variable(plan->keys[i]);
        asks_types |= is_type_key(plan->keys[i]);
        asks_values |= variable != NULL;
        if (variable && profile_has_values(profile) &&
            !is_ever_read(plan->keys[i], profile, &settings->job))
            complain(
                "warning: %s can be read in no sample: it may be misspelt, optimised away, outside "
                "the stack dump, or in code that was built without -g",
                variable);
    }
    if (asks_values && !profile_has_values(profile))
        complain("warning: no variable can be read, as no registers were recorded: record with "
                 "--call-graph dwarf");
    if (asks_types)
        advise_on_skid(settings, profile);
}
