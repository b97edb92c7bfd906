/* All about one sample, as the rows of the Script view's pane: its trace fields, stack, memory
 * access, branches and registers. Zeroed is empty. */
#pragma once

#include "browser/views/samples/sample_cells.h"
#include "model/filter/selection.h"
#include "ui/line.h"

struct pane_row {
    frame_id frame;   /* NO_ID unless the row is one of the stack */
    char *location;   /* of a frame: its file and line, or "" */
    struct line text; /* of any other row */
    bool has_values;  /* which can be secrets */
};

struct sample_pane {
    VEC(struct pane_row) rows;
    context_id context;
    int name_width, object_width, line_width; /* the widest of the frames' */
};

/* It may read debug information, and so belongs in a query. */
void sample_pane_init(struct sample_pane *pane, const struct sample_formats *formats,
                      const struct selection *selection, sample_index sample);
void sample_pane_deinit(struct sample_pane *pane);
void sample_pane_format(const struct sample_pane *pane, const struct profile *profile, size_t row,
                        int width, struct line *out);
/* The row of the innermost frame in FUNCTION, or else of the sampled frame. */
size_t sample_pane_find(const struct sample_pane *pane, const struct profile *profile,
                        function_id function);
