/* The one way into a profile. A client adds events, frames, stacks, contexts and samples, and equal
 * things get equal ids. It goes in two stages:
 *
 * 1. Frames are places in objects. Nothing but the profile's events and strings can be read.
 * 2. After builder_name_frames the profile can be read as it stands, so that samples can be derived
 *    from those that it has. Any addition may move its arrays, and queries must wait for the end.
 *
 * One thread at a time uses a builder. Several fill tables of their own and merge them. */
#pragma once

#include "model/build/tables.h"

enum { MAX_SAMPLES = INT32_MAX };

/* Every cost that a query gives is a part of the sum of all periods, so only that can overflow. */
struct period_sum {
    uint64_t value;
    bool overflowed;
};

static inline void period_sum_add(struct period_sum *sum, uint64_t period)
{
    sum->overflowed |= __builtin_add_overflow(sum->value, period, &sum->value);
}

struct path_step {
    frame_id frame;
    stack_id stack;
    uint32_t hash;
};

struct builder {
    struct profile *profile;
    struct tables tables;
    struct period_sum periods;

    /* Private */
    size_t event_capacity, row_capacity, repeats_capacity;
    bool too_many_events, too_many_samples;
    struct period_sum repeats;
    VEC(uint32_t) events_by_name; /* the first with each name and unit in `event_names` */
    struct string_pool event_names;
    VEC(uint32_t) joining;      /* the events that join by unit */
    VEC(uint32_t) path_hashes;  /* of the first stacks, as far as builder_stack has needed them */
    VEC(struct path_step) path; /* builder_path's last */
};

/* Takes the inputs over. */
void builder_init(struct builder *builder, struct input **inputs, size_t count,
                  const struct profile_options *options);
/* Ends the builder and gives its profile. */
struct profile *builder_finish(struct builder *builder);
/* Ends both. */
void builder_abandon(struct builder *builder);
/* False if what was added is past a limit. The error blames INPUT. */
bool builder_check_limits(const struct builder *builder, size_t input, struct error *error);

/* Events */

struct event_request {
    const char *name; /* it is copied, like the unit */
    const char *unit; /* as in profile_event */
    bool has_stacks;
    /* Another tool's name for what it measured says nothing beside ours. Such an event is also one
     * with an event of another input that has the same unit, unless that is a mere count. */
    bool joins_by_unit;
    const struct event *recorded; /* NULL unless it is perf's */
};

/* The profile's event for one of INPUT's: that of another input with the same name and unit, or
 * else a new one. */
uint16_t builder_event(struct builder *builder, size_t input, const struct event_request *request);

/* Frames, stacks and contexts */

/* In the first stage. */
static inline frame_id builder_frame(struct builder *builder, struct frame_key key)
{
    return intern(&builder->tables.frames, &key, sizeof key);
}

/* Gives the frames their functions. It touches no other table, so those may be merged meanwhile;
 * call builder_show after both. False if cancelled. */
bool builder_name_frames(struct builder *builder, struct job *job);
/* Lets the profile be read, which begins the second stage. */
void builder_show(struct builder *builder);
/* In the second stage: the frame of a function that is no code, such as "[unsampled]". */
frame_id builder_made_up_frame(struct builder *builder, const char *name);

/* The stack in which PARENT, which may be NO_ID, has called FRAME. */
stack_id builder_stack(struct builder *builder, stack_id parent, frame_id frame);
/* The same for a whole stack, outermost first. It is much faster and needs less memory. */
stack_id builder_path(struct builder *builder, const frame_id *frames, size_t count);
context_id builder_context(struct builder *builder, struct context context);
bucket_id builder_bucket(struct builder *builder, struct bucket bucket);

/* Samples */

struct sample_row {
    uint64_t time; /* 0 if unknown */
    uint64_t period;
    uint64_t locator; /* of a record that tells more about it, or NO_LOCATOR */
    bucket_id bucket;
    uint16_t cpu;
};

/* Adds a row that stands for REPEATS samples, as a rule 1, whose periods add up to the row's. */
void builder_sample(struct builder *builder, struct sample_row row, uint64_t repeats);

/* For a client that fills rows from several threads, and counts their costs and periods itself:
 * gives the columns room for exactly MORE rows after the present ones. */
void builder_reserve_rows(struct builder *builder, size_t more, bool has_cpu);
void builder_note_time(struct builder *builder, uint64_t time);

static inline void samples_set_row(struct samples *samples, size_t index, struct sample_row row)
{
    samples->time[index] = row.time;
    samples->period[index] = row.period;
    samples->locator[index] = row.locator;
    samples->bucket[index] = row.bucket;
    if (samples->cpu)
        samples->cpu[index] = row.cpu;
}
