/* Tells which samples have a cell that matches a pattern. Names are the same for all the samples of
 * a context or a frame, so a search for one reads a single record of each. */
#pragma once

#include "browser/views/samples/sample_columns.h"

struct sample_search {
    struct sample_cells cells;
    const struct pattern *pattern;
    field_set fields;
    field_set of_context, of_frame, of_sample; /* the columns that can match */
    uint8_t *context_verdicts;
    struct frame_verdict *frame_verdicts;
    uint8_t *verdicts; /* by bucket */
};

/* PATTERN must outlive the search. */
void sample_search_init(struct sample_search *search, const struct sample_formats *formats,
                        field_set fields, const struct pattern *pattern);
void sample_search_deinit(struct sample_search *search);
bool sample_search_matches(struct sample_search *search, sample_index sample);
