/* Which events an answer covers. */
#pragma once

#include "model/profile/profile.h"

/* The event called NAME, with or without modifiers such as `:u`. NO_ID, with a message that lists
 * the events, if there is none. */
uint32_t event_named(const struct profile *profile, const char *name, struct error *error);

/* Whether the event is shown unasked: it has samples, and is not just one kind of core's. */
static inline bool event_is_usual(const struct profile *profile, uint32_t event)
{
    return profile->events[event].total.samples && profile->events[event].whole == event;
}

/* Of those, the one that was recorded first; or else 0. */
uint32_t first_usual_event(const struct profile *profile);

/* Each event's table takes a pass over the profile, so the larger that is, the fewer can be
 * printed. */
bool events_check_count(const struct profile *profile, bool with_empty, struct error *error);
