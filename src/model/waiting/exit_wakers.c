#include "model/waiting/exit_wakers.h"

enum {
    MILLISECOND = 1000 * 1000,
    EXIT_TO_WAKING = 20 * MILLISECOND, /* a later switch-in has some other cause */
    TIMER_TO_SWITCH = 100 * 1000, /* a timeout starts a little before its thread leaves the CPU */
    FAULTING_PER_FREEING = 4, /* memory takes at least this much longer to fault in than to free */
};

static unsigned timeout_of(const struct thread *thread, unsigned facts)
{
    if (facts & FACT_POLL)
        return thread->timeouts.third;
    if (facts & FACT_EPOLL)
        return thread->timeouts.fourth;
    return facts & FACT_PIPE ? TIMEOUT_NEVER : TIMEOUT_UNKNOWN;
}

static bool has_expired(unsigned timeout, uint64_t waited)
{
    return timeout != TIMEOUT_UNKNOWN && timeout != TIMEOUT_NEVER &&
           waited + TIMER_TO_SWITCH >= (uint64_t)timeout * MILLISECOND;
}

/* A process frees its memory after its exit record, and only then closes its files and tells its
 * parent. That long a delay could hide other causes, so it is allowed only to the thread that
 * forked the process, in a wait that is known not to have timed out. */
static uint64_t longest_delay(struct tracker *tracker, uint32_t sleeper, uint32_t ended,
                              unsigned timeout)
{
    const struct process *process = lineage_process(&tracker->lineage, ended);
    if (timeout == TIMEOUT_UNKNOWN || process->creator != sleeper)
        return EXIT_TO_WAKING;
    return EXIT_TO_WAKING + process->fault_time / FAULTING_PER_FREEING;
}

static bool could_have_woken(struct tracker *tracker, struct ending ending, uint32_t sleeper,
                             unsigned facts)
{
    const struct thread *thread = &tracker->threads.items[sleeper];
    unsigned timeout = timeout_of(thread, facts);
    if (ending.time <= thread->since || facts & (FACT_TIMER | FACT_SIGNALLED) ||
        has_expired(timeout, tracker->now - thread->since))
        return false;
    return facts & FACT_CHILD ||
           tracker->now - ending.time <= longest_delay(tracker, sleeper, ending.life, timeout);
}

void blame_an_exit(struct tracker *tracker, uint32_t life)
{
    const struct thread *thread = &tracker->threads.items[life];
    const struct process *process = lineage_process(&tracker->lineage, life);
    if (MAX(process->last_thread.time, process->last_child.time) <= thread->since)
        return;
    if (thread->stack == STACK_UNRECORDED)
        tracked_consult_snapshots(tracker, life, tracker->now);
    unsigned facts = thread->stack == NO_ID ? 0 : bucket_facts(tracker->facts, thread->stack);
    struct ending ending = facts & FACT_FUTEX ? process->last_thread : process->last_child;
    if (could_have_woken(tracker, ending, life, facts))
        tracked_change_state(tracker, life, ending.time,
                             thread->state == STATE_UNSEEN ? STATE_SLEEPING : thread->state,
                             tracked_sighting_of(tracker, ending.life, STACK_OF_EXIT));
}
