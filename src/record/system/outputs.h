/* Which recordings a run of perf wrote. With --timestamp-filename or --switch-output they are
 * PATH.TIMESTAMP, and may be many. */
#pragma once

#include "base/string_pool.h"
#include "base/vec.h"

#include <stdbool.h>
#include <sys/stat.h>

struct outputs {
    const char *path;
    VEC(char *) written; /* oldest first, after outputs_collect */
    bool made_old;       /* what lay at PATH is now PATH.old */

    /* Private. */
    struct stat before;
    struct string_pool dated_before;
};

/* Before perf starts. */
void outputs_init(struct outputs *outputs, const char *path);
/* After it has ended. */
void outputs_collect(struct outputs *outputs);
void outputs_deinit(struct outputs *outputs);
