/* C libraries give some functions a second, weak name. A linker that makes symbols local, as mold
 * does with all of a static program's, loses the mark, and the two would pass for folded code. */
#pragma once

#include <stdbool.h>

/* Whether glibc or musl defines NAME as a second name, unlike the first, of some function. */
bool is_libc_alias(const char *name);
