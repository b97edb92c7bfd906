/* Names from a recording are arbitrary bytes. Whatever shows one escapes it first: the result is
 * printable UTF-8, with `\xNN` for each byte of a control character or an invalid sequence.
 * Escaping twice changes nothing. The user's locale plays no part. */
#pragma once

#include "base/text.h"

void text_append_escaped(struct text *text, const char *raw);
void text_append_escaped_bytes(struct text *text, const char *raw, size_t length);

/* The terminal cells that escaped text takes. */
size_t escaped_width(const char *escaped, size_t length);
/* The length of the longest start of escaped text that fits WIDTH cells. */
size_t escaped_prefix(const char *escaped, size_t length, size_t width);
/* Appends escaped text, cut or padded with spaces to exactly WIDTH cells. */
void text_append_fitted(struct text *text, const char *escaped, size_t width);
