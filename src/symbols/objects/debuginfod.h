/* Downloads from the servers in DEBUGINFOD_URLS, and from nowhere without it. */
#pragma once

#include "symbols/elf/build_id.h"

enum fetch_kind { FETCH_BINARY, FETCH_DEBUG_FILE, FETCH_SOURCE };

/* The file's path in debuginfod's cache, for the caller to free, or NULL. SOURCE_PATH is only for
 * FETCH_SOURCE. The thread's job shows the progress and can cancel; ANNOUNCE also shows it on
 * standard error. */
char *debuginfod_fetch(enum fetch_kind kind, const struct build_id *id, const char *source_path,
                       bool announce);
