/* The names inside a bundle, for the code that writes one and the code that searches one.
 *
 *     perfdrill-bundle             "format 1"; the first member
 *     perf.data                    a file, or a directory's files
 *     .build-id/ab/cdef.../elf     and debug, vdso: as in perf's build-id cache
 *     unidentified/KEY/elf         and debug: where the recording has no true build id
 *     kallsyms, perf-PID.map, jit-PID.dump
 *     sources/PATH */
#pragma once

#include "symbols/objects/object.h"

enum { BUNDLE_FORMAT = 1 };
#define BUNDLE_MANIFEST "perfdrill-bundle"
#define BUNDLE_RECORDING "perf.data"

/* Both are for the caller to free. */
char *bundle_unidentified_name(const struct object *object);
char *bundle_source_name(const char *path);
