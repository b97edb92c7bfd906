/* What the Report view's menus need of it. */
#pragma once

#include "browser/views/report/sheet.h"

struct report_view {
    OUTLINE_VIEW;
    struct sheet *sheet;
    unsigned ticked_metrics; /* in the menu of columns */
    bool shows_hosts;        /* it has unfolded the top row by itself: see explore_request */
    bool has_moved;          /* until then the cursor stays on the top row, whatever comes there */
};

extern const struct action_table report_actions;

/* Shows the rows of the browser's question, unless that does not fit the recording. */
bool report_view_apply(struct report_view *view, struct error *error);
/* Sets the question's --FLAG first, and takes that back on failure. */
bool report_view_set(struct report_view *view, const char *flag, const char *value,
                     struct error *error);
void report_view_order_by(struct report_view *view, const struct sheet_column *column);
