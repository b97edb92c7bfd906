/* One sample's stack as a selection sees it, without the cost of building a shape. */
#pragma once

#include "model/filter/selection.h"

/* Innermost first, for the caller to free. */
frame_id *selection_stack(const struct selection *selection, sample_index sample, size_t *count);
/* Likewise. A wait's stack starts at the code that waited, unless BUCKET is from bucket_whole. */
frame_id *selection_bucket_stack(const struct selection *selection, const struct bucket *bucket,
                                 size_t *count);
