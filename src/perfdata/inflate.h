/* Unpacks `perf record -z`. The compressed records of a file are pieces of one zstd stream, and
 * the records inside straddle them. */
#pragma once

#include "perfdata/store.h"

/* Zeroed is ready. */
struct inflater {
    struct ZSTD_DCtx_s *zstd;
    uint8_t *buffer;
    size_t held;       /* the start of a record whose end has not come */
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
