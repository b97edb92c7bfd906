/* Finds the rows with the most Self without making any other. Under a key such as `time` there can
 * be about as many rows as samples, of which a screen shows a few. Private to the model. */
#pragma once

#include "model/rows/scopes.h"

struct leader {
    uint32_t scope, place, row;
};

typedef VEC(struct leader) leaders;

/* Makes the rows that request.leading_rows asks for, with no cost yet, and lists them by scope, for
 * the caller to deinit. It makes none if all rows are few enough. */
leaders leading_rows_make(struct scopes *scopes, const struct grouping *samples);
