/* The few fields of each sample and switch record that the threads' states follow from. The
 * loader's workers note them chunk by chunk; they are then replayed in time order. */
#pragma once

#include "model/profile/profile.h"
#include "perfdata/span_probe.h"
#include "perfdata/trace_layout.h"

enum note_kind {
    NOTE_NONE,
    NOTE_TICK,          /* a clock sample */
    NOTE_SWITCH_SAMPLE, /* OTHER is the next thread; DETAIL the state, with NOTE_ flags */
    NOTE_SWITCH_OUT,    /* DETAIL is the state */
    NOTE_SWITCH_IN,
    NOTE_WAKING, /* OTHER is the sleeper; DETAIL an enum waking_context */
    NOTE_ENTER,  /* OTHER is the stack pointer's low half; DETAIL the span's number */
    NOTE_LEAVE,
    NOTE_SYSTEM_ENTER, /* OTHER is the call's number */
    NOTE_SYSTEM_EXIT,  /* OTHER is its errno, or 0 */
    NOTE_OFF_CPU,      /* kept apart, as a loose_note */
};

enum {
    NOTE_STATE_MASK = 0xf,
    NOTE_DEAD = 1 << 4,       /* the thread's last switch */
    NOTE_HAS_RECORD = 1 << 5, /* the switch's record came next, and has no note of its own */
    MAX_SPAN_FUNCTIONS = 256,
};

enum waking_context { WAKING_IN_THREAD, WAKING_IN_SOFT_INTERRUPT, WAKING_IN_INTERRUPT };

/* The arguments of a system call that may be its timeout, in milliseconds. Only the call's stack
 * tells which one is. */
struct timeouts {
    uint16_t third, fourth;
};

enum { TIMEOUT_UNKNOWN = 0, LONGEST_TIMEOUT = UINT16_MAX - 1, TIMEOUT_NEVER = UINT16_MAX };

struct note {
    uint64_t time;
    bucket_id bucket; /* NO_ID for a record */
    int32_t tid;
    union {
        int32_t other;
        struct timeouts timeouts; /* of a switch, where records make the next thread needless */
    };
    uint16_t cpu;
    uint8_t kind, detail;
};

struct loose_note {
    uint64_t end, length;
    bucket_id bucket;
};

/* One chunk's notes, in file order. Zeroed is empty. */
struct notes {
    VEC(struct note) list;
    VEC(struct loose_note) loose;
};

struct event_role {
    enum note_kind kind;
    uint8_t span;
    struct trace_slot detail, other;
};

/* What a recording's events mean for waiting. */
struct note_plan {
    struct event_role *roles; /* by event */
    struct span_probe spans[MAX_SPAN_FUNCTIONS];
    bool has_records;       /* of switches */
    bool has_switch_events; /* sched_switch */
    bool has_off_cpu;
    bool big_endian;
};

/* Whether `record --wall` made it, or perf with the same events. */
bool input_is_of_wall_time(struct input *input);
/* Whether all of them are. */
bool inputs_are_of_wall_time(struct input *const *inputs, size_t count);

static inline bool note_plan_has_switches(const struct note_plan *plan)
{
    return plan->has_records || plan->has_switch_events;
}

/* All that the loader notes of one input. Zeroed, it notes nothing. */
struct input_notes {
    struct note_plan plan;
    struct notes *by_chunk;
    size_t chunk_count;
    bucket_id *snapshots; /* for each of the side folder's; NO_ID where it has no stack */
};

void input_notes_init(struct input_notes *notes, const struct recording *recording);
void input_notes_deinit(struct input_notes *notes);

/* Until notes_settle, a note's bucket is the ORDINAL of its sample in the chunk. */
void notes_add_sample(struct notes *notes, const struct note_plan *plan,
                      const struct sample *sample, uint32_t ordinal);
void notes_add_switch(struct notes *notes, const struct sideband *record);
/* Replaces each bucket B by BUCKETS[B]. */
void notes_settle(struct notes *notes, const bucket_id *buckets);
