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
    struct list samples;
    int height; /* of the list, as last drawn */
    struct sample_columns columns;
    field_set added, removed; /* by the user, from the usual fields */

    struct sample_pane pane;
    struct list pane_rows;
    bool pane_hidden, pane_focused;

    struct pattern search;
    bool has_search;
};

static inline struct script_view *script_view_of(struct view *view)
{
    return (struct script_view *)view;
}

/* script_queries.c */
void listing_release(struct sample_listing *listing);
/* Asks for the samples of the browser's scene and origin, unless those are the ones on screen. */
void script_view_list(struct script_view *script);
/* Asks for the pane of the sample under the cursor. */
void script_view_describe(struct script_view *script);
/* Moves to the first match of the search, starting DISTANCE rows from the cursor. */
void script_view_search(struct script_view *script, bool forward, size_t distance);
/* Moves to the first sample from TIME on, or else the last. */
void script_view_go_to(struct script_view *script, uint64_t time);

/* script_view.c */
void script_view_choose_fields(struct script_view *script);
/* Makes the frame under the pane's cursor the selected one. */
void script_view_select(struct script_view *script);

/* script_actions.c */
extern const struct action_table script_actions;
