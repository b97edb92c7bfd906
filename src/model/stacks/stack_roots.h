/* What stands above the outermost caller in trees and exported stacks. */
#pragma once

#include "model/filter/selection.h"

/* From ROOTS_NONE on, and ended by NULL. */
extern const char *const stack_roots_names[];

/* "pool", "server (pid 10)" or "pool (tid 11)"; not escaped. A diff has no ids, since they differ
 * between runs. ROOTS is ROOTS_COMMAND or later. */
void stack_root_label(const struct profile *profile, enum stack_roots roots,
                      const struct context *context, struct text *out);
/* A made-up frame for each context's root, for the caller to free; or NULL if the selection's trees
 * have none. The caller holds the profile's lock. */
frame_id *stack_root_frames(const struct selection *selection);
