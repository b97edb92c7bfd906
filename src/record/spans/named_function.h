/* Finds a function in one binary by the name that a user typed. */
#pragma once

#include "base/vec.h"
#include "symbols/objects/object.h"

struct function_part {
    const struct symbol *symbol;
    bool is_cold; /* it is jumped to from the function, and never called */
};

typedef VEC(struct function_part) part_list;

/* Appends all that go by NAME: overloads, the compiler's clones, and their cold parts. */
void named_function_parts(struct object *object, const char *name, part_list *parts);
/* Whether the debug information shows it inlined somewhere. PART, if any, narrows the search. */
bool named_function_is_inlined(struct object *object, const char *name, const struct symbol *part);
/* Whether the dynamic linker chooses among several functions for it, as for memcpy. */
bool named_function_is_indirect(struct object *object, const char *name);
/* The shortest name that holds NAME, or NULL. */
const char *named_function_nearest(struct object *object, const char *name);
