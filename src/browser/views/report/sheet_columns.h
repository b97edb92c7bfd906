/* Which columns a sheet has, and how they share the width of the screen. */
#pragma once

#include "browser/views/report/sheet.h"

void sheet_choose_columns(struct sheet *sheet);
/* Finds how wide the labels of the first ROWS rows are. */
void sheet_measure(struct sheet *sheet, size_t rows);
/* Notes which objects COUNT rows from FIRST lie in, for the next layout. Unless the user chose the
 * keys, one object for all needs no column, and a long name of the only program covers its cell. */
void sheet_look_at(struct sheet *sheet, size_t first, size_t count);
void sheet_lay_out(struct sheet *sheet, int width);
const char *sheet_key_heading(const struct sort_key *key);
/* Appends the column's name for --order-by. */
void sheet_name_order(const struct sheet *sheet, const struct sheet_column *column,
                      struct text *out);
bool column_can_order(const struct sheet_column *column);
