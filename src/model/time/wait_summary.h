/* What lies behind one row of a derived event: its states, where it came from, and who ended its
 * waits. Under `wakers`, whose waits it ended. */
#pragma once

#include "model/rows/sample_list.h"
#include "model/time/main_stack.h"
#include "model/waiting/waits.h"

struct wait_question {
    const struct selection *selection;
    struct series series;
    struct sample_match match;
    function_id function; /* the row's, or NO_ID */
    bool prefers_self;    /* a function with time of its own is judged by that alone */
};

/* Zeroed is empty. */
struct wait_summary {
    bool is_of_self, is_of_wakers;
    uint64_t in[WAIT_STATES];
    uint64_t woken;           /* the time that has a waker */
    function_id waiter, call; /* the main call, and who made nearly all; or NO_ID */
    uint64_t call_time;
    main_stack callers;   /* from the row's function on */
    main_stack others;    /* the wakers; under `wakers`, the waits */
    uint32_t others_comm; /* a string id, if most of those have one name; else NO_ID */
    uint8_t *buckets;     /* as from matching_buckets */
};

void wait_summary_init(struct wait_summary *summary, const struct wait_question *question,
                       struct job *job);
void wait_summary_deinit(struct wait_summary *summary);

/* Where to go on from a row of `wakers`. */
struct next_wait {
    function_id function; /* it or its nearest caller that waits for others in turn; or NO_ID */
    int32_t tid;          /* if nearly all of the row is one thread's; else 0 */
    uint32_t comm;        /* of the row's main thread */
};

struct next_wait next_wait_of(const struct wait_summary *summary,
                              const struct wait_question *question, struct job *job);
