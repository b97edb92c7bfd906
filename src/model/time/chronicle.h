/* A selection laid out in time: which thread was where, from when to when. Where the recording has
 * the threads' states this is exact. Otherwise each sample stands for the time since the last. */
#pragma once

#include "model/filter/matcher.h"
#include "model/filter/selection.h"
#include "model/waiting/windows.h"

/* It does not include its end. */
struct interval {
    uint64_t start, end;
};

struct piece {
    struct interval when;
    uint32_t life;
    bucket_id bucket;
    enum wait_state state;
    uint16_t cpu;
    uint16_t worker; /* that gives it: see job_parallel */
};

typedef void piece_visitor(void *context, const struct piece *piece);

struct chronicle {
    const struct selection *selection;
    struct series series;
    const struct waits *waits;
    bool has_states;
    enum wait_event event;  /* whose buckets the pieces have, with states */
    struct interval axis;   /* what the time filters leave of the recording */
    VEC(struct life) lives; /* the recording's, and then those that only samples show */

    /* Private. */
    struct matcher *matcher;
    struct wait_cut cut;
    struct intern_table tids;
    VEC(uint32_t) latest_of_tid, earlier_of_life;
};

/* Whether PROFILE is one recording that has times and threads. */
bool profile_has_chronicle(const struct profile *profile);

void chronicle_init(struct chronicle *chronicle, const struct selection *selection,
                    struct series series);
void chronicle_deinit(struct chronicle *chronicle);

/* The life that TID had at TIME, or else its first; NO_ID if it had none. */
uint32_t chronicle_life_at(const struct chronicle *chronicle, int32_t tid, uint64_t time);
/* The selected time, in no order and from several workers at once; under the event `critical-path`,
 * only what lies on the path. */
void chronicle_visit(const struct chronicle *chronicle, piece_visitor *visit, void *context,
                     struct job *job);
/* The selected time on the critical path, whatever the event; none if the recording lacks it. */
void chronicle_visit_path(const struct chronicle *chronicle, piece_visitor *visit, void *context);

uint64_t time_in_all_states(const uint64_t in[WAIT_STATES]);

/* AXIS in COUNT columns of equal length. */
struct columns {
    struct interval axis;
    int count;
};

/* Times outside the axis get its first or last column. */
int column_at(struct columns columns, uint64_t time);
/* COLUMN may be the count, for the axis's end. */
uint64_t column_start(struct columns columns, int column);
/* How much of WHEN lies in COLUMN. */
uint64_t column_overlap(struct columns columns, int column, struct interval when);

/* A column and its time, kept at hand since the next piece is likely to lie there too. Zeroed, it
 * holds nothing. */
struct column_span {
    int column;
    struct interval when;
};

struct column_span column_span_at(struct columns columns, uint64_t time);

static inline bool column_span_holds(struct column_span span, struct interval when)
{
    return when.start >= span.when.start && when.end <= span.when.end;
}
