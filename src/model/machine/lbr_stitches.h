/* --stitch-lbr. An LBR call stack holds only as many calls as the CPU has registers. The outer ones
 * that it lost are often in the thread's sample before, where both have the same call in the same
 * register. That is a guess: the thread may have reached that call by another way meanwhile. */
#pragma once

#include "perfdata/recording.h"

struct lost_call {
    uint64_t from;
    const struct lost_call *outer; /* or NULL */
};

struct lbr_stitches;

/* Reads all samples. NULL if the recording has no LBR call stacks with the numbers of registers. */
struct lbr_stitches *lbr_stitches_create(const struct recording *recording, struct job *job);
/* Both take NULL. */
void lbr_stitches_destroy(struct lbr_stitches *stitches);
/* The innermost call that the sample lacks, or NULL. Any thread may ask. */
const struct lost_call *lbr_lost_calls(const struct lbr_stitches *stitches,
                                       const struct sample *sample);
