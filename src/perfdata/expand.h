/* Turns a compressed stream into a packed copy, which can be read in parallel and by locator like
 * any other stream. zstd's own blocks cannot: each needs all those before it. */
#pragma once

#include "perfdata/walk.h"

struct expansion {
    uint64_t limit; /* it stops early after so many bytes */
    /* Sees each record while that is in the cache, with its locator in the copy. A payload follows
     * at the walk's offset. False, with the walk's error set, to fail. */
    bool (*take)(void *context, const struct record *record);
    void *context;
    uint64_t *counts; /* by type; it gains the compressed records */
};

/* Copies the records from the walk's offset on, with the compressed ones unpacked, to the next
 * stream. */
void walk_expand(struct walk *walk, struct recording *recording, const struct expansion *expansion,
                 struct job *job);
