/* Functions with equal code that a linker or compiler folded into one. Their symbols are aliases,
 * as are the several names of a single function, so the two kinds are told apart by the names and
 * by the debug information. Every call is thread-safe. */
#pragma once

#include "symbols/objects/object.h"

/* How many functions SYMBOL stands for. It costs nothing unless symbol->may_be_folded. */
size_t object_folded_count(struct object *object, const struct symbol *symbol);

/* Whether it stands for several, and the compiler has described calls, so that one may tell. */
bool object_folded_is_told_by_caller(struct object *object, const struct symbol *symbol);
/* The one of them that CALLER called before RETURN_OFFSET, or NULL if that cannot be told. It has
 * the place of SYMBOL, and stands for no other. */
const struct symbol *object_folded_callee(struct object *object, const struct symbol *symbol,
                                          struct object *caller, uint64_t return_offset);
