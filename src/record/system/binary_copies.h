/* perf keeps the recorded binaries in its build-id cache, so that a recording outlasts a rebuild.
 * It leaves that out when it compresses, and then we ask for it. */
#pragma once

#include "base/string_pool.h"

/* BUILDID_DIR may be NULL. Files that are gone or have no build id are passed over. */
void binary_copies_keep(const struct string_pool *paths, const char *buildid_dir);
