/* What the text layouts and the exports have in common. */
#pragma once

#include "model/profile/profile.h"

#include <stdio.h>

/* In cells. A longer label overflows, since one huge name must not widen every row. */
enum { WIDEST_PADDING = 1024 };

typedef VEC(struct series) series_list;

/* Writes and empties TEXT. False once writing has failed. */
bool layout_flush(struct text *text, FILE *stream);
/* Replaces the spaces at the end of TEXT with a newline. */
void layout_end_line(struct text *text);
/* As in perf's headings: "512 " or "12K". */
void layout_append_samples(struct text *out, uint64_t samples);
/* The events' escaped names: "a, b", or if BRACED "GROUP { a, b }". */
void layout_append_events(struct text *out, const struct profile *profile,
                          const struct series *series, size_t count, bool braced);
/* As in perf, a dot takes the place of a separator within a label: here, of the first character
 * wherever CELL holds the first LENGTH bytes of SEPARATOR. */
void layout_hide_separator(struct text *cell, const char *separator, size_t length);
/* The same for every use of its first character. */
void layout_hide_separator_start(struct text *cell, const char *separator);

/* Starts perf's colour for a hot or a warm share. False, with nothing to end, for a cold one. */
bool layout_begin_color(struct text *out, double percent);
void layout_end_color(struct text *out);
