/* The state of the Cache lines view, and its two lists. */
#pragma once

#include "browser/kit/browser.h"
#include "model/memory/contention.h"

enum { NO_CHAIN = -1 };

struct site_row {
    const struct contention_site *site;
    int chain; /* or NO_CHAIN for the site itself */
};

struct contention_view {
    struct view view;
    bool request_changed;
    struct scene *shown;
    struct contention *contention;
    struct list lines, sites;
    const struct contended_line *open; /* or NULL */
    bool *unfolded;                    /* for each of its sites */
    VEC(struct site_row) rows;
    uint64_t last_address; /* of the line under the cursor, when the answer went */
    bool was_open;
};

extern const struct list_class c2c_line_list, c2c_site_list;

/* The loads that lines are ranked by, such as "HITM". */
const char *c2c_ranked_heading(const struct contention_view *view);
/* Among the lines, the busiest site of that under the cursor. NULL if there is none. */
const struct contention_site *c2c_site_under_cursor(const struct contention_view *view);
/* CONTEXT is the view. */
size_t c2c_count_lines(void *context);
void c2c_select_site(void *context);
