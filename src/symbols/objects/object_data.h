/* The way to an object's variables and types. */
#pragma once

#include "symbols/objects/object.h"

/* NULL without DWARF. Any thread may ask, and it lasts as long as the object. */
struct debug_data *object_debug_data(struct object *object);
/* Of the file that holds the DWARF, inflated; or 0. */
uint64_t object_debug_size(struct object *object);
