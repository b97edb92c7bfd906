/* A row's groups have two parts: the scope, from the keys that hold for a whole sample, and the
 * place, from the keys that tell its frames apart. This numbers both, and splits a series' selected
 * cost by scope. Private to the model; the caller holds the profile's lock. */
#pragma once

#include "model/keys/sample_groups.h"
#include "model/profile/event_samples.h"
#include "model/profile/id_memo.h"
#include "model/rows/extra_sums.h"
#include "model/rows/hists_storage.h"
#include "model/stacks/shape.h"
#include "symbols/names/range_map.h"

/* What a scope has at one cell. */
struct scope_item {
    uint32_t node;
    struct cost cost;
};

typedef VEC(struct scope_item) scope_items;

struct scopes {
    struct hists *hists;
    struct profile *profile;
    struct shape *shape;
    struct job *job;
    bool by_sample;
    /* Of groups, with zeroes for the other keys. Unless by sample, the first are the scopes. */
    struct intern_table context_scopes, sample_scopes, places;
    /* Private. */
    struct sample_groups groups;
    struct id_memo *scope_of_context, *place_of_frame, *item_of_cell;
    uint32_t last_scope;
    scope_items unsorted;
    range_list order;
};

/* False if cancelled. */
bool scopes_init(struct scopes *scopes, struct hists *hists, struct job *job);
void scopes_deinit(struct scopes *scopes);

static inline const struct intern_table *scopes_table(const struct scopes *scopes)
{
    return scopes->by_sample ? &scopes->sample_scopes : &scopes->context_scopes;
}

uint32_t scope_of_sample(struct scopes *scopes, sample_index sample);
uint32_t find_place(struct scopes *scopes, frame_id frame);

static inline uint32_t place_of(struct scopes *scopes, frame_id frame)
{
    uint32_t place = id_memo_get(scopes->place_of_frame, frame);
    return place == NO_ID ? find_place(scopes, frame) : place;
}

/* The groups of the row at PLACE in SCOPE. */
void scopes_join(const struct scopes *scopes, uint32_t scope, uint32_t place, uint64_t *groups);

/* The samples that the hists are to look at for SERIES, selected or not. */
struct event_samples scopes_candidates(const struct scopes *scopes, struct series series);
/* The series' selected cells, or samples, by scope. */
struct grouping cells_by_scope(struct scopes *scopes, struct series series);
struct grouping samples_by_scope(struct scopes *scopes, struct series series);
/* These set ITEMS to one group of those, in node order. LATENCY may stand in for the periods. */
void items_of_cells(const struct scopes *scopes, const struct grouping *cells, uint32_t scope,
                    scope_items *items);
void items_of_samples(struct scopes *scopes, const struct grouping *samples, uint32_t scope,
                      const struct latency_meter *latency, scope_items *items);
