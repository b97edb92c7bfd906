/* Where the slow calls of one name spent their time, beside the typical ones. */
#pragma once

#include "model/time/span_table.h"

enum call_kind { CALLS_SLOW, CALLS_TYPICAL, CALL_KINDS };

struct contrast_row {
    function_id function;
    function_id call; /* that it waited in, or NO_ID */
    enum wait_state state;
    uint64_t per_call[CALL_KINDS];
};

/* Zeroed is empty. */
struct span_contrast {
    /* Typical calls are those up to the median. Slow ones are those that the filters of length
     * choose, or else those from the 99th percentile on that exceed the median; there may be none.
     */
    struct call_range calls[CALL_KINDS];
    uint64_t per_call[CALL_KINDS]; /* of all rows */
    VEC(struct contrast_row) rows; /* by how much longer the slow calls took there */
};

/* There are no rows unless the recording has the threads' states. */
void span_contrast_init(struct span_contrast *contrast, const struct selection *selection,
                        const struct span_group *group, struct job *job);
void span_contrast_deinit(struct span_contrast *contrast);
