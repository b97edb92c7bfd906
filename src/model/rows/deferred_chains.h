/* Forests are far larger than rows, and the explorer needs one only where a row is unfolded. So
 * they are made then, in hists of their own: one for each series and, where a key tells samples
 * apart, for each scope (see scopes.h). Private to the model. */
#pragma once

#include "base/grouping.h"
#include "model/rows/hists.h"

struct deferred_chains *deferred_chains_create(size_t series_count);
void deferred_chains_destroy(struct deferred_chains *deferred);

/* Where a key tells samples apart, these take over each series' samples, and then the scopes. */
void deferred_chains_keep_samples(struct deferred_chains *deferred, size_t series,
                                  struct grouping by_scope, uint32_t scope_count);
void deferred_chains_take_scopes(struct deferred_chains *deferred, struct intern_table *scopes);

/* Hists that last as long as HISTS, whose one series has the chains of the row with GROUPS. */
const struct hists *deferred_chains_of(const struct hists *hists, const uint64_t *groups,
                                       size_t series);
