/* The state of the Annotate view, shared by the files that load it (annotate_view.c), draw it
 * (annotate_draw.c) and answer its keys (annotate_actions.c). */
#pragma once

#include "annotate/source_diff.h"
#include "browser/views/annotate/annotate_query.h"

struct annotate_pane {
    struct annotate_state *state;
    struct listing listing;
    struct list list;
};

/* A position that lasts when the listing is made anew. */
struct annotate_position {
    struct code_place place; /* of the instruction at the cursor */
    function_id function;
    enum listing_mode mode;
    uint32_t line; /* in source mode, the cursor's; or NO_ID */
};

struct annotate_state {
    struct view view;
    struct annotate_options options;
    struct annotate_cache cache;
    struct string_pool typed; /* what prompts were given, which queries may still be reading */

    struct scene *asked_scene;
    unsigned scene_serial;
    struct selected asked; /* the browser's selection, as last seen or set here */
    enum event_grouping asked_grouping;
    struct annotate_answer answer;
    bool picks_mode; /* for each function, until the user chooses one */
    bool has_source; /* the answer was made with source lines */

    struct annotate_pane code, source;
    struct source_diff diff;
    uint32_t marked_line;                /* whose instructions stand out, or NO_ID */
    VEC(uint32_t) hot_rows;              /* of the focused pane, the hottest first */
    VEC(struct annotate_position) trail; /* where each followed jump began */
    const char *search;
    struct annotate_position resumed; /* the last profile's, until an answer comes; or zeroed */
};

extern const struct action_table annotate_actions;
extern const struct list_class annotate_rows_class;

static inline struct annotate_state *annotate_state_of(struct view *view)
{
    return (struct annotate_state *)view;
}

/* The source pane in source mode, if there are lines; otherwise the code. */
struct annotate_pane *annotate_focus(struct annotate_state *state);
/* NULL if there is no listing. */
const struct listing_row *annotate_cursor_row(struct annotate_state *state);
struct annotate_position annotate_position(struct annotate_state *state);
/* Shows the position's function, with the cursor there. */
void annotate_return_to(struct annotate_state *state, struct annotate_position position);
/* Shows another function, with the cursor at its hottest instruction. */
void annotate_visit(struct annotate_state *state, struct annotate_wish wish);
/* Lays the listing out in MODE, with the cursor at the same instruction. */
void annotate_set_mode(struct annotate_state *state, enum listing_mode mode);
void annotate_jump_to_row(struct annotate_state *state, size_t row);
/* Brings the other pane to the cursor's place. */
void annotate_link_panes(struct annotate_state *state);
