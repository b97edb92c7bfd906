/* The text of `--header`: what the recording says about its machine, its events and its run. */
#pragma once

#include "base/text.h"
#include "model/machine/input.h"

/* Appends escaped lines. FULL is `-I`. */
void print_header(struct text *out, const struct input *input, bool full);
