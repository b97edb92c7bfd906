/* Times as the views write them: from the start of the recording. */
#pragma once

#include "model/time/chronicle.h"

/* "1.25s", with the decimals that times STEP apart need. */
void text_append_moment(struct text *text, const struct profile *profile, uint64_t time,
                        uint64_t step);
/* A value for the time filter that holds WHEN, in round numbers; for the caller to free. */
char *time_filter_around(const struct profile *profile, struct interval when);
