/* Rules for the generated code on x86-64 that has none of its own, and where following the frame
 * pointer would lose a function: Python's trampolines, and .NET's methods that were replaced or
 * make no frame. */
#pragma once

#include "symbols/cfi/unwind_rule.h"
#include "symbols/objects/object.h"

/* False if there is none for OFFSET in OBJECT. RULE may be NULL. */
bool runtime_rule(const struct arch *arch, struct object *object, uint64_t offset, bool is_return,
                  struct unwind_rule *rule);
