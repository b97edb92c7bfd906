/* On a CPU with several kinds of core, perf opens an event once for each: `cpu_core/cycles/` and
 * `cpu_atom/cycles/`. A thread moves between them, so only their sum is its profile. */
#pragma once

#include "model/build/builder.h"

/* Adds an event for each such sum, as the `whole` of its forms. Call it after the last sample. */
void builder_join_core_kinds(struct builder *builder);
