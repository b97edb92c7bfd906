/* Folded stacks: a line `root;...;leaf COUNT` for each stack, as the stackcollapse scripts, py-spy,
 * async-profiler, bcc and `perfdrill export` write them. */
#pragma once

#include "import/importer.h"

extern const struct import_format folded_format;
