/* Loads one cut of a live recording after another. They share their binaries, so that symbols are
 * read once. */
#pragma once

#include "cli/loading.h"
#include "perfdata/history/feed.h"

/* Sets *FEED if the settings' recording is to be followed, and more of it is to come. */
bool live_open(struct settings *settings, struct feed **feed, struct job *job, struct error *error);

/* Zeroed is ready. One thread at a time uses it. */
struct live_loader {
    struct input *lender; /* of the binaries */
    struct timespec lender_made;
    uint32_t objects_at_first;
    uint64_t known_until;   /* the time of the samples that had come by then */
    unsigned renewals;      /* since all binaries were read afresh */
    uint64_t renewed_bytes; /* likewise */
    int64_t renewable_ms;   /* on the monotonic clock */
};

/* Two cuts are before and now, and their costs become rates. */
bool live_load(struct live_loader *loader, struct settings *settings, struct cut *const *cuts,
               size_t count, struct loaded *loaded, struct job *job, struct error *error);
void live_loader_deinit(struct live_loader *loader);
