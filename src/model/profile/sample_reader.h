/* Re-reads a loaded sample's record, for the fields that the profile does not hold. One reader
 * serves one thread, and is fastest in index order. */
#pragma once

#include "model/machine/full_sample.h"
#include "model/profile/profile.h"

struct sample_reader;

struct sample_reader *sample_reader_create(const struct profile *profile);
void sample_reader_destroy(struct sample_reader *reader);
/* OUT is valid until the next read. False for a synthesised sample, or if the file has changed. */
bool sample_read(struct sample_reader *reader, sample_index index, struct full_sample *out);
