/* Finds the rows with the most Self without making any other. Under a key such as `time` there can
 * be about as many rows as samples, of which a screen shows a few. Private to the model. */
#pragma once

#include "model/rows/scopes.h"

/* Makes the rows that request.leading_rows asks for, with no cost yet, and returns whether each
 * scope has one, for the caller to free. NULL, and no row, if all rows are few enough. */
bool *leading_rows_make(struct scopes *scopes, const struct grouping *samples);
