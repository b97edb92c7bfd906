#include "record/system/urgency.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

struct urgency urgency_raise(void)
{
    enum { SHORTEST_SLICE_NS = 100000 };
    struct urgency before = {0};
    if (syscall(SYS_sched_getattr, 0, &before, sizeof before, 0) || before.policy != SCHED_OTHER)
        return (struct urgency){0};
    struct urgency real_time = {sizeof real_time, SCHED_FIFO, .priority = 1};
    /* Anyone may ask for a short slice, which since Linux 6.12 comes sooner. */
    struct urgency brief = before;
    brief.runtime = SHORTEST_SLICE_NS;
    if (syscall(SYS_sched_setattr, 0, &real_time, 0))
        syscall(SYS_sched_setattr, 0, &brief, 0);
    return before;
}

void urgency_restore(struct urgency before)
{
    if (before.size)
        syscall(SYS_sched_setattr, 0, &before, 0);
}
