/* The threads as the tracker knows them at one moment, and the steps that turn a change of state
 * into a life's stretches. tracker.c decides which steps a record calls for. */
#pragma once

#include "model/waiting/lineage.h"
#include "model/waiting/tracker.h"

enum { STATE_UNSEEN = WAIT_STATES }; /* there before the recording, and not yet heard of */

static const struct sighting nobody = {NO_ID, NO_ID, 0};

/* A life's present stretch. */
struct thread {
    uint64_t since;
    bucket_id stack;
    uint16_t cpu;
    uint8_t state;
    bool preempted, awaits_record, is_watched, was_heard;
    uint64_t early_time; /* of a wake-up while it ran, which may be for its next wait; or 0 */
    struct sighting early_waker;
    struct timeouts timeouts; /* of the call in which it was switched out */
    uint32_t fault_ticks;     /* its clock samples in page faults */
    struct open_calls calls;
};

struct cpu {
    uint64_t last_heard;
    uint32_t occupant; /* a life plus one */
};

struct tracker {
    struct profile *profile;
    const struct input *input;
    struct tracker_rules rules;
    struct stack_facts *facts;
    struct waits *waits;
    struct lineage lineage;
    struct span_pairing spans;
    struct intern_table sites;
    VEC(struct thread) threads; /* by life */
    VEC(uint32_t) watched;      /* the lives that lost records would make unknown */
    VEC(struct cpu) cpus;
    struct cpu any_cpu;
    uint64_t now;
};

static inline struct life *life_at(struct tracker *tracker, uint32_t life)
{
    return &tracker->waits->lives.items[life];
}

static inline bool has_ended(struct tracker *tracker, uint32_t life)
{
    return life_at(tracker, life)->end != UINT64_MAX;
}

static inline bool is_blocked(uint8_t state)
{
    return state == STATE_SLEEPING || state == STATE_DISK;
}

uint32_t tracked_name_of(struct tracker *tracker, uint32_t index);
struct sighting tracked_sighting_of(struct tracker *tracker, uint32_t life, bucket_id stack);
uint32_t tracked_site_of(struct tracker *tracker, uint32_t life, bucket_id stack, uint8_t state,
                         bool preempted, struct sighting waker);
/* What /proc showed of a wait that the kernel recorded no stack for. */
void tracked_consult_snapshots(struct tracker *tracker, uint32_t life, uint64_t until);
/* Ends the present stretch at TIME, and begins one in STATE with the same stack. */
void tracked_change_state(struct tracker *tracker, uint32_t life, uint64_t time, uint8_t state,
                          struct sighting waker);
/* The present stretch proves to have been something else from TIME on. */
void tracked_lose_track(struct tracker *tracker, uint32_t life, uint64_t time);
uint32_t tracked_begin_life(struct tracker *tracker, int32_t pid, int32_t tid, uint32_t creator,
                            uint64_t time, uint8_t state);
void tracked_end_life(struct tracker *tracker, uint32_t life, uint64_t time);
void tracked_prove_running(struct tracker *tracker, uint32_t life, uint16_t cpu);
