/* The fields of a sample record, as -D lists them. */
#pragma once

#include "base/text.h"
#include "model/machine/input.h"

/* These append whole lines, escaped. */
void dump_sample(const struct input *input, const struct sample *sample, struct text *out);
void dump_deferred_chain(const struct sideband *record, struct text *out);
