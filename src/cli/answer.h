/* From the question to what a text or an export is made of: plans the rows, loads no more than they
 * need, selects the samples and finds the event. */
#pragma once

#include "cli/loading.h"
#include "model/rows/plan.h"

struct answer {
    struct row_plan plan;
    struct loaded loaded;
    uint32_t event; /* the one that --event names, or NO_ID */
    struct found_keys *keys;
};

/* NEEDS is `enum needs`, beyond the plan's. Returns an exit status, after a message if that is a
 * failure. Call answer_finish either way. */
int answer_load(struct answer *answer, struct settings *settings, enum answer_form form,
                unsigned needs);
/* Frees it, and returns STATUS unless the recordings changed while they were read. */
int answer_finish(struct answer *answer, int status);
