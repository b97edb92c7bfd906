/* Lines of named cells, as CSV or JSON Lines. Strings are given as they are, and are escaped here.
 */
#pragma once

#include "base/text.h"
#include "base/vec.h"

#include <stdbool.h>
#include <stdio.h>

struct table_syntax {
    bool names_each_cell; /* or else the columns, once, in a first line */
    const char *line_start, *line_end, *absent;
    void (*append_string)(struct text *out, const char *escaped);
};

extern const struct table_syntax csv_syntax, jsonl_syntax;

/* Set the first two. */
struct table {
    const struct table_syntax *syntax;
    FILE *stream;
    VEC(const char *) columns;
    size_t next_column;
    struct text line, raw, escaped;
};

void table_deinit(struct table *table);
void table_add_columns(struct table *table, const char *const *names, size_t count);
void table_write_heading(struct table *table);

/* Valid until the next call. */
const char *table_escape(struct table *table, const char *raw);
/* Returns the line, for the value to be appended. */
struct text *table_next_cell(struct table *table);
void table_put_string(struct table *table, const char *raw);
/* Writes table->raw and empties it. */
void table_put_raw(struct table *table);
void table_put_number(struct table *table, uint64_t number, bool present);
/* False if it could not be written. */
bool table_end_line(struct table *table);
