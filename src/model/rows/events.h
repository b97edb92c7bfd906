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

/* Whether NAME is that of an event that is derived from the threads' states. */
bool event_is_derived(const char *name);
/* The event for a question that names none: `wall` for a recording of `record --wall`, or else
 * the fullest derived one if the question's NEEDS are of waits. Otherwise NO_ID. */
uint32_t usual_derived_event(const struct profile *profile, unsigned needs);

/* Each event's table takes a pass over the profile, so the larger that is, the fewer can be
 * printed. */
bool events_check_count(const struct profile *profile, bool with_empty, struct error *error);
