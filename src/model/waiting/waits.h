/* What each recorded thread was doing at every moment of its life: running, or waiting, where, and
 * until whom. It is worked out once, while an input is loaded, and never changes. All times are
 * nanoseconds, and an interval does not include its end. */
#pragma once

#include "model/profile/profile.h"

enum wait_state {
    STATE_RUNNING,
    STATE_QUEUED,   /* ready, but without a CPU */
    STATE_DISK,     /* any uninterruptible wait */
    STATE_SLEEPING, /* any other */
    STATE_UNKNOWN,  /* records were lost, or never held it */
    WAIT_STATES
};

/* The events that are derived from the states. */
enum wait_event { WAIT_WALL, WAIT_WAITING, WAIT_PATH, WAIT_WAKERS, WAIT_EVENTS };

extern const char *const wait_state_names[WAIT_STATES];
extern const char *const wait_event_names[WAIT_EVENTS];

/* Time in one state, up to the next stretch's start or the life's end. A clock sample is a stretch
 * too, of no length. */
struct stretch {
    uint64_t start;
    uint32_t site; /* NO_ID for running, whose stacks are the clock samples' */
    uint16_t cpu;
    uint8_t state;
};

/* The stretches that share a thread, a state, a stack, and a waker's stack. */
struct wait_site {
    uint32_t waker;                 /* a life, or NO_ID */
    bucket_id buckets[WAIT_EVENTS]; /* NO_ID where the event does not count it */
};

/* A thread from its fork to its exit, as far as the recording saw them. A tid may have several. */
struct life {
    int32_t pid, tid;
    uint32_t creator; /* a life, or NO_ID */
    uint32_t comm;    /* its last name, as a string id */
    uint64_t start, end;
    VEC(struct stretch) stretches, ticks;
    uint64_t time_in[WAIT_STATES];
    uint32_t unsampled; /* the site of running time without a clock sample */
    bool is_idle;       /* it hardly ran, and hardly anyone waited for it */
};

/* One outermost call of a probed function, or one system call. */
struct span_call {
    uint64_t start, end;
    uint32_t life;
    uint32_t name;  /* a string id */
    uint16_t error; /* a system call's errno, or 0 */
    bool is_system_call;
    bool returned; /* if not, it ends where it was last seen */
};

/* A wait of which only the length is known, as `perf record --off-cpu` gives. */
struct loose_wait {
    uint64_t end; /* 0 for a total over the whole recording */
    uint64_t length;
    uint32_t site;
};

struct waits {
    uint64_t start, end;
    VEC(struct life) lives; /* creators come first */
    uint32_t first_life;    /* the command's first thread, or NO_ID */
    VEC(struct wait_site) sites;
    VEC(struct span_call) calls; /* by life, then start */
    VEC(struct loose_wait) loose;
    uint64_t switch_count;
    bool has_event[WAIT_EVENTS]; /* without WAIT_WALL, lives have no stretches */
    bool lacks_switch_ins;       /* sched_switch alone, for single tasks */
    size_t first_row, row_count; /* of the derived samples, if samples were loaded */
};

/* What the context of a derived bucket adds. That bucket's frame is the code that waited: the
 * innermost outside the kernel and the C library. */
struct wait_cause {
    uint32_t life; /* NO_ID for a loose wait */
    uint32_t state;
    frame_id call; /* what that code called, or NO_ID */
    frame_id leaf; /* with CALLERS, the stack down to the scheduler; NO_ID if the bucket's */
    stack_id callers;
    bucket_id waker; /* a bucket with the waker's thread and stack, or NO_ID */
    bucket_id wait;  /* under `wakers`, the bucket of the wait that it ended; else NO_ID */
};

/* NULL unless the profile was loaded with `waits`, and the input has times. */
const struct waits *profile_waits(const struct profile *profile, size_t input);
bool profile_has_derived_events(const struct profile *profile);
/* NULL for a context of a recorded event. */
const struct wait_cause *context_cause(const struct profile *profile,
                                       const struct context *context);
/* A recorded sample's thread was running. */
enum wait_state context_state(const struct profile *profile, const struct context *context);
bool context_is_idle(const struct profile *profile, const struct context *context);
/* The bucket with its whole stack, as trees and stack filters see it. */
struct bucket bucket_whole(const struct profile *profile, const struct bucket *bucket);

static inline uint64_t stretch_end(const struct life *life, size_t index)
{
    return index + 1 < life->stretches.count ? life->stretches.items[index + 1].start : life->end;
}

/* How many of these stretches, which are in order, start before TIME. */
size_t stretches_before(const struct stretch *stretches, size_t count, uint64_t time);

/* For whoever derives them. These take the profile's lock for granted. */
void profile_keep_waits(struct profile *profile, size_t input, struct waits *waits);
/* The value for context.cause. */
uint32_t profile_keep_cause(struct profile *profile, const struct wait_cause *cause);
