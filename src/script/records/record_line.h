/* perf's description of a record that is no sample: its name, and then its fields. */
#pragma once

#include "base/text.h"
#include "model/machine/input.h"

/* Appends "PERF_RECORD_NAME" and what it holds, escaped, without a last newline. PARSED is NULL for
 * a record that only describes the file, or is malformed. */
void describe_record(const struct input *input, const struct record *record,
                     const struct sideband *parsed, struct text *out);
/* The same for an AUXTRACE_ERROR, without its name. */
void describe_trace_error(const struct sideband *record, struct text *out);
