/* V8's .cpuprofile, as Node, Deno and Chrome's tools write it: JSON with a tree of calls and the
 * node of each sample. */
#pragma once

#include "import/importer.h"

extern const struct import_format cpuprofile_format;
