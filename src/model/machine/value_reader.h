/* Reads one variable from sample after sample: that of the innermost frame which has one of its
 * name. One reader serves one thread. */
#pragma once

#include "model/machine/unwind_view.h"
#include "symbols/data/value.h"

struct value_reader;

/* PATH must outlive it. */
struct value_reader *value_reader_create(const struct value_path *path);
/* Takes NULL. */
void value_reader_destroy(struct value_reader *reader);
/* Turns to another variable, and keeps what it has learnt of the code. */
void value_reader_aim(struct value_reader *reader, const struct value_path *path);
/* It is absent only if the whole stack could be searched. */
void value_reader_read(struct value_reader *reader, const struct full_sample *sample,
                       struct value *value);
