/* What cannot be trusted in a recording: each problem with its share of the samples, the objects
 * behind it and its remedy. It is worked out from a profile, or from a tally that a stream feeds.
 * Filters play no part. No text here is escaped. */
#pragma once

#include "base/arena.h"
#include "model/profile/profile.h"

/* A lesser share is left to the Health view, and raises no warning. */
#define HEALTH_WARNING_PERCENT 5.0
/* An event with fewer is not judged by itself, since one stray sample would be such a share. */
enum { HEALTH_FEWEST_SAMPLES = 21 };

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
    const char *event; /* whose samples the shares are of; NULL or "" for all */
    bool is_of_time;   /* the shares are of a time, which `event` names: "the main thread's time" */
};

struct health {
    VEC(struct health_finding) findings; /* worst first */
    struct arena arena;
};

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
/* "of samples have ...", or "of cycles samples have ...": what follows the share, if any. */
void health_finding_predicate(const struct health_finding *finding, struct text *out);
/* "14% of samples have ...". */
void health_finding_sentence(const struct health_finding *finding, struct text *out);

/* Writes the findings that deserve a warning to standard error. Callers check -q. */
void health_warn(const struct health *health);
/* For -v: the lesser findings too. */
void health_warn_verbosely(const struct health *health);
