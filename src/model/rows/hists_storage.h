/* What hists own behind their public fields. Private to the model. */
#pragma once

#include "model/profile/event_samples.h"
#include "model/rows/deferred_chains.h"
#include "model/rows/row_frames.h"

/* A forest's nodes by row, in pre-order. */
struct row_nodes {
    struct grouping through; /* those whose frame counts for the row */
    struct grouping ending;  /* those whose own samples are the row's Self */
};

struct hists_storage {
    struct intern_table groups; /* each row's groups, by index */
    VEC(struct hist_values) values;
    bool weighs_frames;
    struct row_frames frames;          /* until the entries are made */
    struct row_nodes *row_nodes;       /* for each series, with callchains */
    struct deferred_chains *deferred;  /* or NULL */
    struct event_samples only_samples; /* see hists_of_samples */
    struct arena arena;
};

/* Like hists_create. Unless ONLY has no indexes, a key must tell samples apart, and no others
 * count. */
struct hists *hists_of_samples(const struct selection *selection,
                               const struct hists_request *request, struct event_samples only);

/* The size of one row's groups; without keys there is still one row. */
static inline size_t groups_size(const struct hists *hists)
{
    return MAX(hists->request.key_count, 1) * sizeof(uint64_t);
}

/* The index of the row with these groups, which is made if new. */
uint32_t hists_row_with(struct hists *hists, const uint64_t *groups);

static inline struct hist_values *hists_values(struct hists *hists, uint32_t row, size_t series)
{
    return &hists->storage->values.items[row * hists->request.series_count + series];
}

/* Adds COST to the Self of the row that INPUT belongs to. */
void hists_add(struct hists *hists, size_t series, const struct key_input *input, struct cost cost);
