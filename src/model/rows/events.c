#include "model/rows/events.h"

#include "model/filter/filter_class.h"
#include "model/waiting/notes.h"
#include "model/waiting/waits.h"

enum { EVENTS_ALWAYS_PRINTED = 4096 };
static const uint64_t most_steps = UINT64_C(1) << 31;

bool event_is_derived(const char *name)
{
    for (size_t i = 0; name && i < WAIT_EVENTS; i++)
        if (!strcmp(name, wait_event_names[i]))
            return true;
    return false;
}

uint32_t usual_derived_event(const struct profile *profile, unsigned needs)
{
    if (!(needs & NEEDS_WAITS) && !inputs_are_of_wall_time(profile->inputs, profile->input_count))
        return NO_ID;
    for (uint32_t i = 0; i < profile->event_count; i++)
        if (profile->events[i].is_derived)
            return i;
    return NO_ID;
}

static const char *why_not_derived(const struct profile *profile)
{
    const struct waits *waits = profile_waits(profile, 0);
    if (waits && waits->has_event[WAIT_WALL])
        return "its switches were recorded without the scheduler's events, which need privileges";
    if (waits && waits->lacks_switch_ins)
        return "sched_switch alone does not say when a thread ran again";
    return "it holds no context switches";
}

uint32_t event_named(const struct profile *profile, const char *name, struct error *error)
{
    uint32_t found = NO_ID;
    size_t length = strlen(name);
    struct text names = {0};
    for (uint32_t i = 0; i < profile->event_count; i++) {
        const char *recorded = profile->events[i].name;
        if (!strcmp(recorded, name) ||
            (found == NO_ID && !strncmp(recorded, name, length) && strchr(":/", recorded[length])))
            found = i;
        text_printf(&names, "%s%s", i ? ", " : "", recorded);
    }
    if (found == NO_ID && event_is_derived(name))
        error_format(error,
                     "%s has no event '%s': %s; record with `perfdrill record --wall -- COMMAND`",
                     profile->inputs[0]->name, name, why_not_derived(profile));
    else if (found == NO_ID)
        error_format(error, "no event is called '%s'; there are: %s", name, text_string(&names));
    text_deinit(&names);
    return found;
}

uint32_t first_usual_event(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->event_count; i++)
        if (event_is_usual(profile, profile->events[i].whole))
            return profile->events[i].whole;
    return 0;
}

bool events_check_count(const struct profile *profile, bool with_empty, struct error *error)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->event_count; i++)
        count += with_empty || profile->events[i].total.samples;
    uint64_t steps = (uint64_t)profile->bucket_count + profile->stack_count;
    size_t most = MAX((size_t)EVENTS_ALWAYS_PRINTED, most_steps / MAX(steps, 1));
    return count <= most ||
           error_set(error,
                     "%s: %zu events are more than the %zu that can be printed at once; choose one "
                     "with --event",
                     profile->inputs[0]->name, count, most);
}
