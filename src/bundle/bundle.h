/* Bundles: a tar archive of a recording and the files that name its samples. The archives of
 * `perf archive`, which hold binaries only, are read too. An archive is unpacked into a private
 * temporary folder, which is removed however the program ends. */
#pragma once

#include "base/error.h"
#include "base/job.h"

struct bundle {
    char *folder;    /* for symbol_options.bundle_dir; NULL if no archive was found */
    char *recording; /* the file or directory to open */
};

/* Prepares the input PATH, whatever it is. A bundle is unpacked, and `recording` lies inside it.
 * For anything else `recording` is PATH, and a PATH.tar.bz2 beside it, as `perf archive` leaves
 * it, is unpacked as the source of binaries. */
bool bundle_init(struct bundle *bundle, const char *path, struct job *job, struct error *error);
void bundle_deinit(struct bundle *bundle);
