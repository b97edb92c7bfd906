/* Shortening a function's name so that its own name stays whole. */
#pragma once

#include "base/text.h"

/* Appends RAW, escaped, in at most WIDTH cells. It loses template arguments, then its namespaces
 * from the outside in, then what follows its own name, and only then that name's middle. */
void text_append_function_name(struct text *text, const char *raw, size_t width);
