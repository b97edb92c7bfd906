/* What the rows of a report on a derived event spent their time on. */
#pragma once

#include "model/rows/hists.h"
#include "model/waiting/waits.h"

struct row_wait {
    uint64_t in[WAIT_STATES];
    /* The groups of wait_call_key and waker_key that have most of it; NO_ID if that is none. */
    uint64_t call, waker;
};

struct row_waits;

/* Of the Self of the rows of HISTS in one of its series. NULL if cancelled. */
struct row_waits *row_waits_create(const struct hists *hists, size_t series, struct job *job);
/* Takes NULL. */
void row_waits_destroy(struct row_waits *waits);
/* An inner row of a hierarchy has only states. */
struct row_wait row_wait_of(const struct row_waits *waits, const struct hist_entry *row);
