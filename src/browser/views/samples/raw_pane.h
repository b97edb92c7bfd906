/* The Script view's pane with the sample's record as it lies in the file, in the text of -D. */
#pragma once

#include "browser/views/samples/sample_pane.h"

/* It reads the file, and so belongs in a query. */
void raw_pane_init(struct sample_pane *pane, const struct sample_formats *formats,
                   const struct profile *profile, sample_index sample);
