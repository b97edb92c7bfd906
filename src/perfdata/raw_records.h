/* Every record of an open recording, also those that only describe the file, with its bytes. */
#pragma once

#include "perfdata/recording.h"

/* Valid until the next one is asked for. A record that is malformed has neither parsed form. */
struct raw_record {
    struct record record;
    struct moment moment;
    const char *file; /* an odd stream in the locator is what its compressed records hold */
    const struct sample *sample;
    const struct sideband *sideband;
};

struct raw_records;

/* SORTED holds the records with a time back, as perf does: until the round after their own has
 * ended. Otherwise they come in the order of the file. */
struct raw_records *raw_records_create(const struct recording *recording, bool sorted);
void raw_records_destroy(struct raw_records *records);
/* NULL at the end; raw_records_error then tells a failure from the true end. */
const struct raw_record *raw_records_next(struct raw_records *records);
const struct raw_record *raw_records_at(struct raw_records *records, uint64_t locator);
const struct error *raw_records_error(const struct raw_records *records);
