/* Sets an old build's costs beside the lines of a new build's source. Lines are matched by their
 * text when both sources can be read. Usually only the new one is on disk, and then the code tells
 * how far the lines have moved: see line_shifts.h. */
#pragma once

#include "annotate/listing.h"

struct source_diff {
    struct line_cost *old_costs; /* by row of the new listing */
    struct cost unmatched;       /* of old lines that have no row */
};

/* LISTING is in source mode; OLD has its source lines. */
void source_diff_init(struct source_diff *diff, const struct listing *listing,
                      const struct annotation *old);
void source_diff_deinit(struct source_diff *diff);
