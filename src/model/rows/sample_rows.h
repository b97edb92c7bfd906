/* Fills hists with the rows of the selected samples. Private to the model; the caller holds the
 * profile's lock. */
#pragma once

#include "model/rows/hists.h"

/* It stops early if cancelled. */
void sample_rows_add(struct hists *hists, struct job *job);
