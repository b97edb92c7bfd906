/* The table of a Go binary that has no DWARF. */
#pragma once

#include "symbols/elf/go_table.h"

struct object;

/* NULL for any other object. */
const struct go_table *object_go_table(struct object *object);
