/* The text of `--header`: what the recording says about its machine, its events and its run. */
#pragma once

#include "base/text.h"
#include "perfdata/recording.h"

/* Appends escaped lines. FULL is `-I`. */
void print_header(struct text *out, const struct recording *recording, bool full);
