/* What a jitdump says of an object's code. */
#pragma once

#include "symbols/jit/jitdump.h"
#include "symbols/objects/object.h"

/* The code at OFFSET and the distance into it. NULL if there is none, or OBJECT is no JIT's. */
const struct jit_code *object_jit_code(struct object *object, uint64_t offset, uint64_t *distance);
