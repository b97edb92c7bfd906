/* The selected samples behind a row, a function or a chain of calls. */
#pragma once

#include "model/rows/hists.h"

/* Zeroed, it matches every selected sample. The conditions that are set must all hold. */
struct sample_match {
    /* Functions that call one another, outermost first, anywhere in the stack. A single one
     * matches the samples that pass through it. */
    const function_id *path;
    size_t path_length;
    bool from_root, to_leaf; /* the path must start or end the stack */
    /* A row's groups. Frame keys are held against the sampled address; branch keys are ignored. */
    const struct sort_key *const *keys;
    const uint64_t *groups;
    size_t key_count;
};

struct sample_list {
    sample_index *samples;
    size_t count;
};

/* In time order. A series' event of NO_ID takes every event. False if cancelled. */
bool sample_list_init(struct sample_list *list, const struct selection *selection,
                      struct series series, const struct sample_match *match, struct job *job);
void sample_list_deinit(struct sample_list *list);

/* The same samples as one byte for each bucket, for the caller to free; sample keys are ignored.
 * With selection_has_sample it serves a pass over all samples in file order, as for a timeline. */
uint8_t *matching_buckets(const struct selection *selection, struct series series,
                          const struct sample_match *match, struct job *job);
