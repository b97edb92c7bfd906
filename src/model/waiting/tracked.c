#include "model/waiting/tracked.h"

#include "perfdata/side_folder.h"

uint32_t tracked_name_of(struct tracker *tracker, uint32_t index)
{
    struct life *life = life_at(tracker, index);
    if (life->comm == NO_ID) {
        struct text name = {0};
        text_printf(&name, ":%d", life->tid);
        life->comm = profile_intern_text(tracker->profile, &name);
    }
    return life->comm;
}

struct sighting tracked_sighting_of(struct tracker *tracker, uint32_t life, bucket_id stack)
{
    return (struct sighting){life, stack,
                             stack >= STACK_OF_START ? tracked_name_of(tracker, life) : 0};
}

uint32_t tracked_site_of(struct tracker *tracker, uint32_t life, bucket_id stack, uint8_t state,
                         bool preempted, struct sighting waker)
{
    struct site_key key = {tracked_sighting_of(tracker, life, stack), waker, state, preempted};
    return intern(&tracker->sites, &key, sizeof key);
}

void tracked_consult_snapshots(struct tracker *tracker, uint32_t life, uint64_t until)
{
    struct thread *thread = &tracker->threads.items[life];
    const struct side_folder *side = tracker->input->recording->side;
    bool unseen = thread->state == STATE_UNSEEN;
    const struct side_snapshot *snapshot =
        side_snapshot_within(side, life_at(tracker, life)->tid, unseen ? 0 : thread->since, until);
    if (unseen) {
        char letter = snapshot ? snapshot->state : 'S';
        thread->state = letter == 'R' ? STATE_QUEUED : letter == 'D' ? STATE_DISK : STATE_SLEEPING;
    }
    if (snapshot)
        thread->stack = tracker->rules.snapshots[snapshot - side->snapshots.items];
}

/* Growing a long list copies it to fresh pages, while room that is never used costs none. */
static void add_stretch(struct life *life, struct stretch stretch)
{
    enum { LONG_LIST = 1 << 12, VERY_LONG_LIST = 1 << 19, GROWTH = 8 };
    size_t count = life->stretches.count;
    if (count == life->stretches.capacity && count >= LONG_LIST && count < VERY_LONG_LIST)
        vec_reserve(&life->stretches, (GROWTH - 1) * count);
    vec_push(&life->stretches, stretch);
}

void tracked_change_state(struct tracker *tracker, uint32_t life, uint64_t time, uint8_t state,
                          struct sighting waker)
{
    struct thread *thread = &tracker->threads.items[life];
    thread->since = MAX(thread->since, tracker->waits->start);
    time = MAX(time, thread->since);
    if (thread->stack == STACK_UNRECORDED &&
        (thread->state == STATE_UNSEEN || is_blocked(thread->state)))
        tracked_consult_snapshots(tracker, life, time);
    if (time > thread->since || waker.life != NO_ID) {
        uint32_t site = thread->state == STATE_RUNNING
                            ? NO_ID
                            : tracked_site_of(tracker, life, thread->stack, thread->state,
                                              thread->preempted, waker);
        add_stretch(life_at(tracker, life),
                    (struct stretch){thread->since, site, thread->cpu, thread->state});
        life_at(tracker, life)->time_in[thread->state] += time - thread->since;
    }
    thread->since = time;
    thread->state = state;
    if (state != STATE_UNKNOWN && !thread->is_watched) {
        thread->is_watched = true;
        vec_push(&tracker->watched, life);
    }
}

void tracked_lose_track(struct tracker *tracker, uint32_t life, uint64_t time)
{
    struct thread *thread = &tracker->threads.items[life];
    if (thread->state != STATE_UNKNOWN)
        tracked_change_state(tracker, life, time, STATE_UNKNOWN, nobody);
    thread->stack = STACK_LOST;
    thread->preempted = thread->awaits_record = false;
    thread->early_time = 0;
}

uint32_t tracked_begin_life(struct tracker *tracker, int32_t pid, int32_t tid, uint32_t creator,
                            uint64_t time, uint8_t state)
{
    uint32_t life = lineage_begin(&tracker->lineage, pid, tid, creator, time);
    vec_push(&tracker->threads, {time, state == STATE_QUEUED ? STACK_OF_START : STACK_UNRECORDED,
                                 NO_CPU, state, .is_watched = true, .was_heard = time});
    vec_push(&tracker->watched, life);
    return life;
}

void tracked_end_life(struct tracker *tracker, uint32_t life, uint64_t time)
{
    struct thread *thread = &tracker->threads.items[life];
    if (tracker->rules.keeps_states)
        tracked_change_state(tracker, life, time, STATE_UNKNOWN, nobody);
    const struct life *ended = life_at(tracker, life);
    if (thread->fault_ticks)
        lineage_process(&tracker->lineage, life)->fault_time +=
            ended->time_in[STATE_RUNNING] / ended->ticks.count * thread->fault_ticks;
    spans_end_thread(&tracker->spans, &thread->calls, time);
    lineage_end(&tracker->lineage, life, MIN(time, UINT64_MAX - 1));
}

void tracked_prove_running(struct tracker *tracker, uint32_t life, uint16_t cpu)
{
    struct thread *thread = &tracker->threads.items[life];
    if (thread->state == STATE_UNSEEN) {
        thread->state = STATE_RUNNING;
        thread->cpu = cpu;
    }
    thread->was_heard = true;
}
