/* The samples of the derived events, cut to a part of the time. A wait is one sample. A thread's
 * running time in that part is shared equally among its clock samples in it. */
#pragma once

#include "model/waiting/windows.h"

typedef void wait_sink(void *context, struct stretch stretch, bucket_id bucket, uint64_t period);

/* Gives the same samples in the same order whatever the cut; those outside it have no period. */
void waits_measure(const struct waits *waits, const struct wait_cut *cut, wait_sink *sink,
                   void *context);
