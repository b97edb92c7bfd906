/* What the Report adds for a derived event: bars split by state, and the columns of what each row
 * waits in and who woke it. */
#pragma once

#include "browser/views/report/sheet.h"

/* For a query, once the source has its rows. False if cancelled. */
bool sheet_find_waits(struct sheet *sheet, struct job *job);
/* The key whose label a column of KIND shows, or NULL. */
const struct sort_key *sheet_wait_key(enum sheet_column_kind kind);
bool sheet_wants_wait_column(const struct sheet *sheet, enum sheet_column_kind kind);
void sheet_measure_waits(struct sheet *sheet, size_t rows);
/* Takes out the columns that matter least where WIDTH is too small for all. */
void sheet_make_room_for_waits(struct sheet *sheet, int width);
void sheet_add_wait_cell(const struct sheet *sheet, const struct sheet_column *column,
                         const struct hist_entry *entry, struct line *out);
/* After the cell of a function: an address needs its object, also where that column gave way. */
void sheet_name_hidden_object(const struct sheet *sheet, const struct sheet_column *column,
                              const struct hist_entry *entry, int end, struct line *out);
