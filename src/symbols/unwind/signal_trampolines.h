/* The code that a signal handler returns to, on architectures whose kernels give it no usable
 * unwind rules. It is known by its bytes, and the kernel's signal frame has a fixed layout. */
#pragma once

#include "symbols/cfi/unwind_rule.h"
#include "symbols/objects/object.h"

/* False unless a trampoline starts at file OFFSET. */
bool signal_trampoline_rule(const struct arch *arch, struct object *object, uint64_t offset,
                            struct unwind_rule *rule);
