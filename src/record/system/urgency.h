/* Has this thread run as soon as it wakes, as far as the user may ask for that. On a busy machine
 * it would otherwise come too late for a short process's command line. */
#pragma once

#include <stdint.h>

/* The kernel's sched_attr, which older C libraries do not declare. */
struct urgency {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
};

/* Returns what to restore. Start children first, or they inherit it. */
struct urgency urgency_raise(void);
void urgency_restore(struct urgency before);
