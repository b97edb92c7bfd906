/* The text of -D: a record's place in the file, its bytes and its fields. */
#pragma once

#include "base/text.h"
#include "model/machine/input.h"
#include "perfdata/raw_records.h"

enum dump_order { DUMP_NONE, DUMP_SORTED, DUMP_UNSORTED };

/* Appends whole lines, escaped. */
void dump_record(const struct input *input, const struct raw_record *raw, struct text *out);
/* Its two parts. */
void dump_record_bytes(const struct record *record, struct text *out);
void dump_record_fields(const struct input *input, const struct raw_record *raw, struct text *out);
