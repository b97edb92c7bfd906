/* Finds where records go on after damaged bytes. Records have no marker or checksum, so only a long
 * run of them that fit together counts, and the record on either side of the damage is left out. */
#pragma once

#include "perfdata/store.h"

/* So many bytes from a place on always tell whether records begin there. */
enum { RESUME_VIEW = 1 << 20 };

/* What was passed over in one file. Zeroed is nothing. */
struct gaps {
    uint64_t count, first, bytes;
};

/* Searches SIZE bytes, which IS_ALL says are the stream's last. Sets *SKIP to where reading can go
 * on; or returns false, and sets it to where the search must go on once there are more bytes. */
bool resume_find(const struct recording *recording, const uint8_t *bytes, size_t size, bool is_all,
                 size_t *skip);

void gaps_add(struct gaps *gaps, uint64_t from, uint64_t until);
/* Notes them as damage, if there are any. FILE names what has TOTAL bytes of records. */
void gaps_note(const struct gaps *gaps, struct recording *recording, const char *file,
               uint64_t total);

/* Whether damage may have begun within RECORD, of which and after which LEFT bytes are at hand. */
static inline bool record_may_be_torn(const struct record *record, size_t left, bool swapped)
{
    if (record->type >= RECORD_ATTR || left < (size_t)record->size + RECORD_HEADER_SIZE)
        return false;
    struct record next = record_at(record->bytes + record->size, swapped, 0);
    /* With 2>&1, perf's last words follow its last record. */
    return !record_is_plausible(&next) && memcmp(next.bytes, "[ perf r", RECORD_HEADER_SIZE);
}
