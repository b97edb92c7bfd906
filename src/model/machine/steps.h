/* Numbers that follow from a recording's records in their order, such as how many threads run. One
 * pass finds where they change; after that any thread may ask about any moment. */
#pragma once

#include "perfdata/recording.h"

struct step {
    struct moment moment;
    int32_t value; /* from that moment on */
};

/* The first lies at the zero moment. */
typedef VEC(struct step) step_list;

/* With neither event, the number is perf's parallelism: the threads that are on a CPU, from 1 up to
 * the machine's CPUs. Otherwise it is 1 from a sample of ON to one of OFF, and 0 outside. */
struct steps_request {
    const struct event *on, *off;
    bool keeps_marks; /* those samples themselves lie inside */
};

step_list steps_find(const struct recording *recording, struct steps_request request);
int32_t steps_at(const step_list *steps, struct moment moment);

/* Whether it was made with `--latency` or `--switch-events`; the other says what to do if not. */
bool recording_has_switches(const struct recording *recording);
bool recording_check_switches(const struct recording *recording, struct error *error);
