/* One line of text in several roles: what a view makes of a row, for the screen or for print.
 * Everything added is escaped, so names from a recording can be passed as they are. Write arrows,
 * box lines and blocks in UTF-8; a terminal without them gets ASCII (glyph.c). Widths are in
 * cells. Zeroed is empty. */
#pragma once

#include "base/text.h"
#include "base/vec.h"
#include "ui/role.h"

#include <stdbool.h>
#include <stdio.h>

struct span {
    size_t end; /* in bytes */
    enum role role;
};

struct line {
    struct text text;
    VEC(struct span) spans;
    int width;
};

void line_add(struct line *line, enum role role, const char *raw);
void line_add_bytes(struct line *line, enum role role, const char *raw, size_t length);
void line_printf(struct line *line, enum role role, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void line_append(struct line *line, const struct line *tail);
/* COUNT copies of GLYPH; nothing if COUNT is negative. */
void line_repeat(struct line *line, enum role role, const char *glyph, int count);
/* Adds spaces until the line is WIDTH wide. */
void line_pad(struct line *line, int width);
/* RAW, padded on the left to WIDTH. */
void line_add_right(struct line *line, enum role role, const char *raw, int width);
/* A name in at most WIDTH cells: it loses template arguments, then its middle. */
void line_add_name(struct line *line, enum role role, const char *raw, int width);
/* The same for a function, which loses its namespaces before any of its own name. */
void line_add_function_name(struct line *line, enum role role, const char *raw, int width);
/* A bar of exactly WIDTH cells, filled to SHARE (0 to 1). */
void line_add_bar(struct line *line, enum role role, double share, int width);
/* Cuts a line that is wider than WIDTH, ending it with an ellipsis. */
void line_cut(struct line *line, int width);
/* Writes the text without its trailing spaces, and a newline. */
void line_print(const struct line *line, FILE *stream);
void line_clear(struct line *line);
void line_deinit(struct line *line);

/* The cells that RAW takes once escaped. */
int shown_width(const char *raw);
