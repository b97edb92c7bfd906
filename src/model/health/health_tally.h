/* Counts the problems that single samples have: addresses without names, and stacks that end too
 * soon. A profile feeds a tally, and so does a stream. */
#pragma once

#include "model/health/health.h"

/* Zeroed is empty. */
struct health_tally {
    uint64_t samples;
    struct intern_table kinds; /* of struct health_sample */
    VEC(uint64_t) counts;
    uint32_t last_kind;
};

/* Leave zero what was not looked at, so that nothing is loaded only to be warned of. */
struct health_sample {
    const char *event; /* its name; each event is judged by itself, and has one such pointer */
    /* The sampled address's object if it has no symbol there; or else, optionally, that of the
     * nearest caller without a symbol, with IN_CALLER set. */
    struct object *unnamed;
    struct object *outermost; /* of the stack's last frame that has one */
    const char *function;     /* the sampled one, where a caller within the stack is missing */
    uint8_t stack_end;        /* enum stack_end */
    bool in_caller;
    bool unmapped;      /* nothing was mapped at the sampled address */
    bool in_kernel;     /* the sampled address */
    uint32_t dump_size; /* the event's attr.sample_stack_user */
};

/* Whether the object's whole file is missing, wrong or unreadable. Only then do unnamed callers
 * count. */
bool health_file_is_lost(struct object *object);

void health_tally_add(struct health_tally *tally, const struct health_sample *sample,
                      uint64_t count);
/* Adds the samples of OTHER, as of another worker. */
void health_tally_merge(struct health_tally *tally, const struct health_tally *other);
void health_tally_deinit(struct health_tally *tally);
/* Also reports the inputs' damage and their lost and throttled samples. */
struct health *health_of_tally(const struct health_tally *tally, struct input *const *inputs,
                               size_t input_count);
/* The same with TIMES, whose counts are nanoseconds and whose events name what time that is. */
struct health *health_of_tallies(const struct health_tally *tally, const struct health_tally *times,
                                 struct input *const *inputs, size_t input_count);
