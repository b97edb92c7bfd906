/* A profile's sample in full: from its record, or else, as for a sample synthesised from a hardware
 * trace, from what the profile knows of it. */
#pragma once

#include "model/profile/sample_reader.h"

struct recall {
    const struct profile *profile;
    struct sample_reader *reader;
    struct sample rebuilt;
};

void recall_init(struct recall *recall, const struct profile *profile);
void recall_deinit(struct recall *recall);
/* OUT is valid until the next call. False if the record was to be read and could not be; OUT is
 * then rebuilt all the same. */
bool recall_sample(struct recall *recall, sample_index index, struct full_sample *out);
