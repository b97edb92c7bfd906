/* Go binaries, and the table of one that has no DWARF. */
#pragma once

#include "symbols/elf/go_table.h"

struct object;

/* It reads the file each time. */
bool object_is_go(struct object *object);
/* NULL for any other object. */
const struct go_table *object_go_table(struct object *object);
