/* What cannot be trusted in a recording: each problem with its share of the samples, the objects
 * behind it and its remedy. It is worked out from a profile, or from a tally that a stream feeds.
 * Filters play no part. No text here is escaped. */
#pragma once

#include "base/arena.h"
#include "model/profile/profile.h"

/* A lesser share is left to the Health view, and raises no warning. */
#define HEALTH_WARNING_PERCENT 5.0

struct health_culprit {
    const char *name;   /* as a rule, an object's long name */
    const char *detail; /* such as why its file was rejected; may be "" */
    double percent;
};

struct health_finding {
    const char *label;   /* a few words for the title bar: "stacks cut" */
    const char *problem; /* a sentence without a full stop, as is the next; after a share it goes
                            on from "14% of samples" */
    const char *remedy;
    double percent;                        /* of the samples; 0 if it has no share */
    bool always_warn;                      /* whatever the share */
    bool never_warn;                       /* it is normal, and nothing can be done */
    const struct health_culprit *culprits; /* worst first */
    size_t culprit_count;
};

struct health {
    VEC(struct health_finding) findings; /* worst first */
    struct arena arena;
};

/* It includes the troubles of the inputs' sample sources. */
struct health *health_of_profile(const struct profile *profile);
/* One more finding, which never warns and takes longer: callers that frame pointers skip. */
void health_add_skipped_callers(struct health *health, const struct profile *profile);
void health_destroy(struct health *health);

/* Adds a finding in its place by rank, copying its texts and sorting its culprits. */
void health_add(struct health *health, const struct health_finding *finding);
bool health_finding_warns(const struct health_finding *finding);
/* The worst finding if it deserves a warning, or else NULL. */
const struct health_finding *health_worst(const struct health *health);
/* "14%", "4.2%" or "<0.1%". */
void health_format_percent(double percent, struct text *out);
/* "14% stacks cut", for the title bar. */
void health_finding_badge(const struct health_finding *finding, struct text *out);
/* "14% of samples have ...". */
void health_finding_sentence(const struct health_finding *finding, struct text *out);

/* Writes the findings that deserve a warning to standard error. Callers check -q. */
void health_warn(const struct health *health);
/* For -v: the lesser findings too. */
void health_warn_verbosely(const struct health *health);

/* For streams. Zeroed is empty. */
struct health_tally {
    uint64_t samples;
    struct intern_table kinds; /* of struct health_sample */
    VEC(uint64_t) counts;
};

/* Leave zero what was not looked at, so that nothing is loaded only to be warned of. */
struct health_sample {
    /* The sampled address's object if it has no symbol there; or else, optionally, that of the
     * nearest caller without a symbol, with IN_CALLER set. */
    struct object *unnamed;
    struct object *outermost; /* of the stack's last frame that has one */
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
