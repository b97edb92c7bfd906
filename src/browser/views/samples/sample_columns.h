/* The columns of the Script view: which fields they show, and how wide they are. */
#pragma once

#include "base/pattern.h"
#include "browser/views/samples/sample_cells.h"
#include "ui/line.h"

struct sample_columns {
    field_set fields;
    int natural[SCREEN_FIELDS]; /* the widest cell seen, which only grows */
    int widths[SCREEN_FIELDS];  /* as last fitted */
    bool is_uncut;              /* for print: a long name pushes the rest aside */
};

/* The fields that any of the profile's events could show; and the ones to start with for EVENT,
 * which is NO_ID for all events together. */
field_set available_fields(const struct profile *profile);
field_set usual_fields(const struct profile *profile, uint32_t event);

/* Widens the columns for the loaded sample. */
void sample_columns_measure(struct sample_columns *columns, struct sample_cells *cells);
/* Shares WIDTH out among the columns, and adds their headings. */
void sample_columns_fit(struct sample_columns *columns, int width, struct line *heading);
/* Adds the loaded sample's row. Cells that match SEARCH, unless it is NULL, are marked. */
void sample_columns_add_row(const struct sample_columns *columns, struct sample_cells *cells,
                            const struct pattern *search, struct line *out);
/* FIELDS without those that only change another's cell. */
field_set fields_with_columns(field_set fields);
