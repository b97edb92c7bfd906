/* Python names a function by a few instructions of its own, which call the interpreter. Its map has
 * no rules for them, and up to 3.13 they keep no frame pointer on x86-64. */
#pragma once

#include "symbols/cfi/unwind_rule.h"
#include "symbols/objects/object.h"

/* False unless OFFSET in the generated code of OBJECT lies in one. RULE may be NULL. */
bool python_trampoline_rule(const struct arch *arch, struct object *object, uint64_t offset,
                            struct unwind_rule *rule);
