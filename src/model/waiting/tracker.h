/* The state machine that pairs switches: it takes notes and task records in time order, and gives
 * each thread its stretches and each wait its waker. */
#pragma once

#include "model/waiting/notes.h"
#include "model/waiting/spans.h"
#include "model/waiting/stack_facts.h"
#include "model/waiting/waits.h"

/* These stand where a stack's bucket would. */
enum missing_stack {
    STACK_OF_START = NO_ID - 4, /* before the first run */
    STACK_OF_EXIT,              /* a waker that ended */
    STACK_UNSAMPLED,
    STACK_LOST,
    STACK_UNRECORDED = NO_ID,
};

/* A stack, and what is needed to show it if it is missing. */
struct sighting {
    uint32_t life;
    bucket_id stack;
    uint32_t comm; /* 0 unless the stack is missing */
};

struct site_key {
    struct sighting own, waker; /* waker.life is NO_ID if there is none */
    uint16_t state, preempted;
};

struct tracker_rules {
    bool keeps_states;     /* otherwise it only follows forks and exits */
    bool next_switches_in; /* sched_switch's next thread: there are no switch records */
    bool whole_system;     /* so a thread that is only named need not have been recorded */
    bool keeps_silent;     /* threads that are only named were recorded, and slept throughout */
    bool exits_wake;       /* waits have the stacks that tell whether an exit can end them */
    const bucket_id *snapshots; /* for each of the side folder's; NO_ID where it has no stack */
};

struct tracker;

struct tracker *tracker_create(struct profile *profile, const struct input *input,
                               const struct note_plan *plan, struct tracker_rules rules,
                               struct stack_facts *facts);
void tracker_take_note(struct tracker *tracker, const struct note *note);
/* FORK, EXIT, COMM or LOST. */
void tracker_take_record(struct tracker *tracker, const struct sideband *record);
/* Ends the tracker. The sites are still to be made, from the keys that SITES is given. */
struct waits *tracker_finish(struct tracker *tracker, struct intern_table *sites);
