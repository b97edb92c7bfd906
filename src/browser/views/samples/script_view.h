/* The inside of the Script view, shared by its drawing, its queries and its keys. */
#pragma once

#include "browser/kit/browser.h"
#include "browser/views/samples/sample_columns.h"
#include "browser/views/samples/sample_pane.h"

/* The answer to one question. Only the UI thread holds and releases it. */
struct sample_listing {
    unsigned holders;
    struct scene *scene;
    struct series series;
    struct sample_origin origin; /* a copy */
    struct sample_list list;
};

struct script_view {
    struct view view;
    struct sample_formats formats; /* made by the first query */
    struct sample_cells cells;

    struct sample_listing *listing; /* on screen, or NULL */
    struct sample_listing *wanted;  /* the one last asked for */
    bool all_events;
    /* Where the cursor was in the last profile, until a listing comes; or else a time of 0. */
    struct {
        uint64_t time;
        unsigned origin;
    } resumed;
    struct list samples;
    int height; /* of the list, as last drawn */
    struct sample_columns columns;
    field_set added, removed; /* by the user, from the usual fields */

    struct sample_pane pane;
    struct list pane_rows;
    bool pane_hidden, pane_focused, pane_raw;

    struct pattern search;
    bool has_search;
};

static inline struct script_view *script_view_of(struct view *view)
{
    return (struct script_view *)view;
}

void script_view_choose_fields(struct script_view *script);
/* Makes the frame under the pane's cursor the selected one. */
void script_view_select(struct script_view *script);

/* script_actions.c */
extern const struct action_table script_actions;
