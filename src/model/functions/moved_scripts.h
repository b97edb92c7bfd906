/* The name of a Python or JavaScript function holds its script's path, and V8's its line too. Both
 * differ between checkouts and after edits, so a diff must find out which names mean one function.
 */
#pragma once

#include "model/functions/bodies.h"

/* Gives each of BODIES that only the old recordings know its name in the new ones. */
void rename_moved_scripts(struct profile *profile, struct body **bodies, size_t count);
