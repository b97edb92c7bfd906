/* The events that `record --span` adds. A function has two tracepoints,
 * perfdrill_OWNER:enter_N_NAME and perfdrill_OWNER:leave_N_NAME. Both have the field `sp`, which is
 * the same on entering and on leaving one call.
 *
 * A jump that may or may not leave the function is probed too. So a call ends at the last `leave`
 * with its `sp` before the next `enter` that is no deeper. */
#pragma once

#include "perfdata/recording.h"

#define SPAN_GROUP_PREFIX "perfdrill_"
#define SPAN_ENTER_PREFIX "enter_"
#define SPAN_LEAVE_PREFIX "leave_"

struct span_probe {
    uint32_t number; /* of the function, from 0; not checked against anything */
    bool is_entry;
    /* As it was typed. Without the side folder it is cut short, and has _ for all but letters and
     * digits. It lasts as long as the recording, and need not end with a NUL. */
    const char *function;
    size_t function_length;
};

/* False for any other event. */
bool span_probe_of(const struct recording *recording, const struct event *event,
                   struct span_probe *probe);
