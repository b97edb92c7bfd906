/* Shortening a name so that it can still be recognised. */
#pragma once

#include "base/text.h"

/* Appends RAW, escaped, in at most WIDTH cells. It loses template arguments from the inside out,
 * then their brackets, the scopes of its parameters, and then its middle. An ellipsis marks every
 * gap, so that what is left cannot be read as another name. */
void text_append_abbreviated(struct text *text, const char *raw, size_t width);
