/* The samples that pass the filters, and how their stacks are to be seen. Every query starts from
 * one. It does not change, and must outlive what is made from it. Queries on one profile may run on
 * any threads; they take turns where they fill the profile's caches. */
#pragma once

#include "model/filter/filters.h"
#include "model/functions/binaries.h"

/* See stacks/stack_roots.h. The usual ones are none in trees, and commands in exports. */
enum stack_roots { ROOTS_USUAL, ROOTS_NONE, ROOTS_COMMAND, ROOTS_PROCESS, ROOTS_THREAD };

struct selection_request {
    const struct filters *filters; /* copied; may be NULL */
    bool inlines;                  /* expand inlined frames in stacks */
    bool inlines_need_stacks;      /* ...but only for events with stacks */
    unsigned max_stack;            /* keep this many innermost frames; 0 keeps all */
    const uint8_t *sample_mask;    /* NULL, or nonzero for each sample that a plugin kept */
    bool time_per_input;           /* relative times count from each recording's own start */
    enum stack_roots roots;
};

struct selection {
    struct profile *profile;
    struct filters filters;
    bool inlines, inlines_need_stacks;
    unsigned max_stack;
    enum stack_roots roots;
    uint64_t serial; /* tells it from the profile's other selections; never 0 */
    /* Reached through the functions below. */
    const struct cost *bucket_costs;
    const uint64_t *sample_periods; /* less what the filters cut off */
    bool cuts_samples;
    uint8_t *bucket_kept, *sample_kept; /* NULL keeps all */
    uint8_t *in_window;                 /* likewise; it may be `sample_kept` */
    struct cost *totals, *kept_totals;  /* by input and event */
};

/* NULL only if cancelled, as for every query. */
struct selection *selection_create(struct profile *profile, const struct selection_request *request,
                                   struct job *job);
void selection_destroy(struct selection *selection);

/* The denominator of percentages. As in perf, the absolute one leaves out only what the time, CPU,
 * -U and plugin filters dropped; the relative one counts just the selected samples. */
struct cost selection_total(const struct selection *selection, struct series series, bool relative);

/* Whether the sample is part of the absolute total. */
bool selection_counts_sample(const struct selection *selection, sample_index sample);

/* Whether the filters of STAGES are asked about inlined functions too. */
bool selection_judges_inlines(const struct selection *selection, unsigned stages);

static inline struct cost selection_bucket_cost(const struct selection *selection, bucket_id bucket)
{
    bool kept = !selection->bucket_kept || selection->bucket_kept[bucket];
    return kept ? selection->bucket_costs[bucket] : (struct cost){0, 0};
}

static inline bool selection_has_sample(const struct selection *selection, sample_index sample)
{
    return (!selection->sample_kept || selection->sample_kept[sample]) &&
           (!selection->bucket_kept ||
            selection->bucket_kept[selection->profile->samples.bucket[sample]]);
}

static inline struct cost selection_sample_cost(const struct selection *selection,
                                                sample_index sample)
{
    return (struct cost){selection->sample_periods[sample],
                         sample_cost(selection->profile, sample).samples};
}

static inline bool series_has(struct series series, const struct context *context)
{
    return (series.event == NO_ID || series.event == context->event ||
            series.event + 1 == context->whole_plus_one) &&
           series_has_input(series, context->input);
}

/* A diff without stacks shows no inlined functions unasked, but for those that would otherwise
 * seem gone or new. */
static inline bool selection_follows_moves(const struct selection *selection)
{
    return selection->inlines_need_stacks && profile_compares_flat_builds(selection->profile);
}

static inline bool selection_expands_inlines(const struct selection *selection, size_t event)
{
    return selection->inlines &&
           (!selection->inlines_need_stacks || selection->profile->events[event].has_stacks ||
            selection_follows_moves(selection));
}

static inline bool takes_self_cost(const struct profile *profile, frame_id frame)
{
    return frame < profile->frame_count || profile->options.inlines_stand_alone ||
           !profile_frame(profile, frame)->inline_depth;
}
