/* The verdict of `diff --fail-above`: what grew beyond both the noise and a limit. */
#pragma once

#include "model/rows/diff.h"
#include "model/rows/row_set.h"

struct regression {
    const struct hist_entry *row; /* NULL for the total */
    double percent;               /* of the old total */
};

typedef VEC(struct regression) regression_list;

/* The series of ROWS are those of diff_series. The total comes first, and then the largest. */
regression_list regressions_find(const struct row_set *rows, enum diff_basis basis,
                                 double limit_percent);
/* "the total", or the row's keys with spaces between them; not escaped. */
void regression_name(const struct hists *hists, const struct regression *regression,
                     struct text *out);

/* An input without samples of EVENT, or NO_ID. Everything looks better or worse beside
 * nothing, which must not pass a check. */
size_t diff_empty_input(const struct selection *selection, uint32_t event);
