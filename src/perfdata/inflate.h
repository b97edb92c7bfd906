/* Unpacks `perf record -z`. The compressed records of a file are pieces of one zstd stream, and
 * the records inside straddle them. */
#pragma once

#include "perfdata/store.h"

enum { INFLATER_SPARE_ROOM = 2 * RECORD_MAX_SIZE };

/* Zeroed is ready. */
struct inflater {
    struct ZSTD_DCtx_s *zstd;
    /* If set, it says where to unpack to, which saves the handler a copy. The place has *WISHED
     * bytes, and INFLATER_SPARE_ROOM after them. */
    void *(*find_room)(void *context, size_t *wished);
    uint8_t *own_room;
    uint8_t *held_bytes; /* the start of a record whose end has not come */
    size_t held;
    const char *fault; /* set once the stream turns out to be damaged; nothing more comes of it */
};

/* Takes a run of whole records. */
typedef bool inflated_handler(void *context, const uint8_t *bytes, size_t size,
                              struct error *error);

/* False if TAKE fails or the stream expands past the limits. */
bool inflater_feed(struct inflater *inflater, struct recording *recording,
                   const struct record *record, inflated_handler *take, void *context,
                   struct error *error);
void inflater_deinit(struct inflater *inflater);
