/* What a jitdump says of an object's code. */
#pragma once

#include "symbols/jit/jitdump.h"
#include "symbols/objects/object.h"

/* The code at OFFSET and the distance into it. NULL if there is none, or OBJECT is no JIT's. */
const struct jit_code *object_jit_code(struct object *object, uint64_t offset, uint64_t *distance);

/* Where its process writes what names its code: the jitdump if it has mapped one, or else its map.
 */
const char *object_jit_path(const struct object *object);

struct objects;
/* The process whose generated code OBJECT is, if it is one of OBJECTS; or else 0. */
int32_t object_jit_pid(const struct object *object, const struct objects *objects);

/* V8 writes an empty index for code that it has no rules for. The size is limited because the rules
 * are read anew for each address. */
static inline bool jit_code_has_rules(const struct jit_code *code)
{
    enum { LARGEST_RULES = 1 << 16 };
    return code->unwinding_size > code->unwinding_header_size &&
           code->unwinding_size <= LARGEST_RULES;
}
