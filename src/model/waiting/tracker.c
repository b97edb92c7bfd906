#include "model/waiting/tracker.h"

#include "model/waiting/exit_wakers.h"
#include "perfdata/side_folder.h"

enum { EARLY_WAKING = 50 * 1000 }; /* another CPU may wake a thread that is still leaving its own */

static struct cpu *cpu_at(struct tracker *tracker, uint16_t cpu)
{
    if (cpu == NO_CPU)
        return &tracker->any_cpu;
    while (tracker->cpus.count <= cpu)
        vec_push(&tracker->cpus, {0});
    return &tracker->cpus.items[cpu];
}

/* The life that a record of the thread's own speaks of; NO_ID for the idle task, and just after an
 * exit. */
static uint32_t life_heard(struct tracker *tracker, int32_t tid)
{
    if (tid <= 0)
        return NO_ID;
    uint32_t life = lineage_find(&tracker->lineage, tid);
    if (life != NO_ID)
        return has_ended(tracker, life) ? NO_ID : life;
    int32_t pid =
        machine_pid_of(tracker->input->machine, tid, (struct moment){tracker->now, UINT64_MAX});
    return tracked_begin_life(tracker, pid < 0 ? tid : pid, tid, NO_ID, tracker->now, STATE_UNSEEN);
}

static void wake(struct tracker *tracker, uint32_t life, struct sighting waker)
{
    struct thread *thread = &tracker->threads.items[life];
    if (is_blocked(thread->state) || thread->state == STATE_UNSEEN) {
        thread->was_heard = true;
        thread->early_time = 0;
        tracked_change_state(tracker, life, tracker->now, STATE_QUEUED, waker);
    } else if (thread->state == STATE_RUNNING) {
        thread->early_time = tracker->now;
        thread->early_waker = waker;
    }
}

static void switch_out(struct tracker *tracker, uint32_t life, const struct note *note)
{
    struct thread *thread = &tracker->threads.items[life];
    uint8_t state = note->detail & NOTE_STATE_MASK;
    bool is_record = note->kind == NOTE_SWITCH_OUT;
    if (is_record && thread->awaits_record) {
        thread->awaits_record = false;
        if (thread->state != STATE_UNKNOWN)
            return;
        /* A sample of context-switches has the stack, and only the record has the state. */
        thread->state = state;
    } else if (note->detail & NOTE_DEAD) {
        tracked_end_life(tracker, life, note->time);
        return;
    } else {
        if (thread->state != STATE_RUNNING)
            tracked_lose_track(tracker, life, thread->since);
        tracked_change_state(tracker, life, note->time, state, nobody);
        thread->stack = note->bucket;
        thread->timeouts = tracker->rules.next_switches_in ? (struct timeouts){0} : note->timeouts;
        thread->awaits_record = !is_record && !(note->detail & NOTE_HAS_RECORD);
        tracker->waits->switch_count++;
    }
    thread->cpu = note->cpu;
    thread->preempted = state == STATE_QUEUED;
    if (note->time - thread->early_time > EARLY_WAKING)
        thread->early_time = 0;
}

/* Only the switch-in tells, since that wake-up may have been for a wait that never blocked, and
 * then this one gets its own. */
static bool was_woken_early(struct tracker *tracker, const struct thread *thread)
{
    return thread->early_time && is_blocked(thread->state) &&
           (thread->stack == NO_ID || !(bucket_facts(tracker->facts, thread->stack) & FACT_TIMER));
}

static void switch_in(struct tracker *tracker, uint32_t life, uint16_t cpu)
{
    struct thread *thread = &tracker->threads.items[life];
    if (thread->state == STATE_RUNNING)
        tracked_lose_track(tracker, life, thread->since);
    else if (was_woken_early(tracker, thread))
        tracked_change_state(tracker, life, thread->since, STATE_QUEUED, thread->early_waker);
    else if (tracker->rules.exits_wake &&
             (is_blocked(thread->state) || thread->state == STATE_UNSEEN))
        blame_an_exit(tracker, life);
    tracked_change_state(tracker, life, tracker->now, STATE_RUNNING, nobody);
    thread->cpu = cpu;
    thread->was_heard = true;
    thread->awaits_record = false;
    thread->early_time = 0;
}

static void switch_next_in(struct tracker *tracker, uint32_t previous, const struct note *note)
{
    struct cpu *cpu = cpu_at(tracker, note->cpu);
    uint32_t expected = cpu->occupant - 1;
    if (note->cpu != NO_CPU && expected != NO_ID && expected != previous &&
        !has_ended(tracker, expected) && tracker->threads.items[expected].cpu == note->cpu &&
        tracker->threads.items[expected].state == STATE_RUNNING)
        tracked_lose_track(tracker, expected, 0);
    uint32_t next = life_heard(tracker, note->other);
    cpu->occupant = next + 1;
    if (next != NO_ID)
        switch_in(tracker, next, note->cpu);
}

static struct sighting waker_of(struct tracker *tracker, const struct note *note)
{
    uint32_t life = note->tid > 0 ? lineage_find(&tracker->lineage, note->tid) : NO_ID;
    if (life == NO_ID && tracker->rules.whole_system)
        life = life_heard(tracker, note->tid);
    if (life == NO_ID || note->tid == note->other || note->detail == WAKING_IN_INTERRUPT)
        return nobody;
    if (note->detail == WAKING_IN_SOFT_INTERRUPT) {
        const struct profile *profile = tracker->profile;
        unsigned facts = bucket_facts(tracker->facts, note->bucket);
        if (facts & FACT_INTERRUPT || !(facts & FACT_KERNEL) ||
            profile->buckets[note->bucket].stack == NO_ID)
            return nobody;
    }
    if (!has_ended(tracker, life))
        tracked_prove_running(tracker, life, note->cpu);
    return tracked_sighting_of(tracker, life, note->bucket);
}

static void take_tick(struct tracker *tracker, uint32_t life, const struct note *note)
{
    vec_push(&life_at(tracker, life)->ticks,
             {note->time,
              tracked_site_of(tracker, life, note->bucket, STATE_RUNNING, false, nobody), note->cpu,
              STATE_RUNNING});
    if (tracker->rules.exits_wake && lineage_process(&tracker->lineage, life)->parent != NO_ID &&
        bucket_facts(tracker->facts, note->bucket) & FACT_PAGE_FAULT)
        tracker->threads.items[life].fault_ticks++;
}

static void hear(struct tracker *tracker, uint64_t time, uint16_t cpu)
{
    tracker->now = MAX(tracker->now, time);
    if (time && (!tracker->waits->start || time < tracker->waits->start))
        tracker->waits->start = time;
    cpu_at(tracker, cpu)->last_heard = tracker->any_cpu.last_heard = tracker->now;
}

void tracker_take_note(struct tracker *tracker, const struct note *note)
{
    hear(tracker, note->time, note->cpu);
    if (note->kind == NOTE_WAKING) {
        uint32_t sleeper = lineage_find(&tracker->lineage, note->other);
        if (sleeper != NO_ID && !has_ended(tracker, sleeper))
            wake(tracker, sleeper, waker_of(tracker, note));
        return;
    }
    uint32_t life = life_heard(tracker, note->tid);
    if (life != NO_ID) {
        spans_take_note(&tracker->spans, &tracker->threads.items[life].calls, life, note);
        if (note->kind == NOTE_SWITCH_IN) {
            switch_in(tracker, life, note->cpu);
            return;
        }
        tracked_prove_running(tracker, life, note->cpu);
        if (note->kind == NOTE_SWITCH_SAMPLE || note->kind == NOTE_SWITCH_OUT)
            switch_out(tracker, life, note);
        else if (note->kind == NOTE_TICK && tracker->threads.items[life].state == STATE_RUNNING)
            take_tick(tracker, life, note);
    }
    if (note->kind == NOTE_SWITCH_SAMPLE && tracker->rules.next_switches_in)
        switch_next_in(tracker, life, note);
}

/* What a CPU's buffer lost came after the last record that it kept. A thread that is running on
 * another CPU would have been seen to leave it. */
static void lose_records(struct tracker *tracker, uint16_t cpu)
{
    uint64_t since = cpu_at(tracker, cpu)->last_heard;
    size_t kept = 0;
    for (size_t i = 0; i < tracker->watched.count; i++) {
        uint32_t life = tracker->watched.items[i];
        struct thread *thread = &tracker->threads.items[life];
        if (thread->state == STATE_RUNNING && cpu != NO_CPU && thread->cpu != NO_CPU &&
            thread->cpu != cpu && cpu_at(tracker, thread->cpu)->last_heard &&
            kept < tracker->cpus.count) {
            tracker->watched.items[kept++] = life;
            continue;
        }
        /* The next return that is seen may be another call's. */
        if (thread->state == STATE_RUNNING)
            spans_lose_system_call(&tracker->spans, &thread->calls, since);
        if (!has_ended(tracker, life))
            tracked_lose_track(tracker, life, since);
        thread->is_watched = false;
    }
    tracker->watched.count = kept;
}

static void take_fork(struct tracker *tracker, const struct sideband *record)
{
    uint32_t creator = lineage_find(&tracker->lineage, record->task.ptid);
    uint32_t known = lineage_find(&tracker->lineage, record->task.tid);
    if (record->task.tid <= 0 || (known != NO_ID && !record->moment.time))
        return;
    if (known != NO_ID && !has_ended(tracker, known))
        tracked_end_life(tracker, known, tracker->now);
    if (creator != NO_ID && record->moment.time)
        tracked_prove_running(tracker, creator, cpu_number(record->cpu));
    tracked_begin_life(tracker, record->task.pid, record->task.tid, creator, record->moment.time,
                       record->moment.time ? STATE_QUEUED : STATE_UNSEEN);
}

/* An exec by another thread kills the first and goes on under its id, with no exit of its own. */
static void take_over(struct tracker *tracker, uint32_t first, uint32_t other)
{
    struct thread *thread = &tracker->threads.items[first];
    lineage_resume(&tracker->lineage, first);
    tracked_end_life(tracker, other, tracker->now);
    if (!tracker->rules.keeps_states)
        return;
    thread->state = STATE_SLEEPING;
    thread->stack = STACK_OF_EXIT;
    thread->cpu = tracker->threads.items[other].cpu;
    thread->preempted = thread->awaits_record = false;
    thread->early_time = 0;
    tracked_change_state(tracker, first, tracker->now, STATE_RUNNING,
                         tracked_sighting_of(tracker, other, STACK_OF_EXIT));
}

static void take_name(struct tracker *tracker, const struct sideband *record)
{
    uint32_t life = lineage_find(&tracker->lineage, record->comm.tid);
    bool is_exec = record->comm.exec && record->moment.time;
    if (record->comm.tid <= 0)
        return;
    bool follows_exit = is_exec && life != NO_ID && has_ended(tracker, life);
    if (follows_exit && lineage_process(&tracker->lineage, life)->living == 1)
        take_over(tracker, life, lineage_process(&tracker->lineage, life)->survivor);
    else if (life == NO_ID || follows_exit)
        life = tracked_begin_life(tracker, record->comm.pid, record->comm.tid, life,
                                  record->moment.time, STATE_UNSEEN);
    if (is_exec)
        tracked_prove_running(tracker, life, cpu_number(record->cpu));
    if (!record->moment.time && !strcmp(record->comm.name, "perf-exec"))
        tracker->waits->first_life = life;
    life_at(tracker, life)->comm = profile_intern(tracker->profile, record->comm.name);
}

void tracker_take_record(struct tracker *tracker, const struct sideband *record)
{
    uint16_t cpu = cpu_number(record->cpu);
    if (record->type == RECORD_LOST && tracker->rules.keeps_states)
        lose_records(tracker, cpu);
    hear(tracker, record->moment.time, cpu);
    if (record->type == RECORD_FORK) {
        take_fork(tracker, record);
    } else if (record->type == RECORD_COMM) {
        take_name(tracker, record);
    } else if (record->type == RECORD_EXIT) {
        uint32_t life = lineage_find(&tracker->lineage, record->task.tid);
        if (life != NO_ID && !has_ended(tracker, life)) {
            tracked_prove_running(tracker, life, cpu);
            tracked_end_life(tracker, life, tracker->now);
        }
    }
}

struct tracker *tracker_create(struct profile *profile, const struct input *input,
                               const struct note_plan *plan, struct tracker_rules rules,
                               struct stack_facts *facts)
{
    struct tracker *tracker = NEW(struct tracker, 1);
    struct waits *waits = NEW(struct waits, 1);
    const struct side_folder *side = input->recording->side;
    *waits = (struct waits){.start = side ? side->start_time : 0, .first_life = NO_ID};
    if (!rules.keeps_states && input->first_time)
        waits->start = waits->start ? MIN(waits->start, input->first_time) : input->first_time;
    *tracker = (struct tracker){profile,
                                input,
                                rules,
                                facts,
                                waits,
                                .lineage.waits = waits,
                                .spans = {profile, input, plan, waits}};
    return tracker;
}

static void finish_life(struct tracker *tracker, uint32_t index)
{
    struct life *life = life_at(tracker, index);
    struct thread *thread = &tracker->threads.items[index];
    const struct side_folder *side = tracker->input->recording->side;
    /* Beside -p, perf's command only says how long to record. */
    bool is_command = index == tracker->waits->first_life;
    if (is_command && !thread->was_heard)
        tracker->waits->first_life = NO_ID;
    bool was_recorded = thread->was_heard || (tracker->rules.keeps_silent && !is_command) ||
                        side_snapshot_within(side, life->tid, 0, UINT64_MAX);
    life->start = MAX(life->start, tracker->waits->start);
    if (!has_ended(tracker, index))
        tracked_end_life(tracker, index, tracker->waits->end);
    if (!was_recorded && tracker->rules.keeps_states) {
        vec_deinit(&life->stretches);
        memset(life->time_in, 0, sizeof life->time_in);
        life->end = life->start;
    }
    life->end = MAX(life->end, life->start);
    tracked_name_of(tracker, index);
    life->unsampled =
        life->time_in[STATE_RUNNING]
            ? tracked_site_of(tracker, index, STACK_UNSAMPLED, STATE_RUNNING, false, nobody)
            : NO_ID;
}

struct waits *tracker_finish(struct tracker *tracker, struct intern_table *sites)
{
    struct waits *waits = tracker->waits;
    const struct side_folder *side = tracker->input->recording->side;
    waits->end = MAX(MAX(tracker->now, waits->start), side ? side->end_time : 0);
    if (!tracker->rules.keeps_states)
        waits->end = MAX(waits->end, tracker->input->last_time);
    for (uint32_t life = 0; life < waits->lives.count; life++)
        finish_life(tracker, life);
    spans_finish(&tracker->spans);
    *sites = tracker->sites;
    lineage_deinit(&tracker->lineage);
    vec_deinit(&tracker->threads);
    vec_deinit(&tracker->watched);
    vec_deinit(&tracker->cpus);
    free(tracker);
    return waits;
}
