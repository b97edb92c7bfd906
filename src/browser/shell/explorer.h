/* The explorer's own state, behind what browser.h shows to the views. */
#pragma once

#include "browser/kit/outline.h"
#include "browser/shell/view_list.h"
#include "browser/shell/wait_pane.h"
#include "ui/keymap.h"

/* Something that Esc takes back: a visit to another view, a change of the filters, or both. */
struct step {
    const struct view_class *view; /* the one that was left, or NULL */
    struct selected selected;
    struct question question; /* how it was before; zeroed for a mere visit */
    uint32_t event_plus_one;  /* the one that a leap left, or 0 */
    bool changes_keys;
    bool adjusts; /* see `struct leap` */
};

static inline bool step_changed_question(const struct step *step)
{
    return step->question.search;
}

/* Somewhere in the frame that a click acts on. */
struct hotspot {
    struct rect rect;
    const struct action *action;
};

/* Where the list of a view stood that is to be created anew. */
struct kept_place {
    struct list list;
    struct outline_place outline;
};

struct explorer {
    struct browser browser;
    struct theme theme;
    struct keymap keymap;
    struct error *error;
    bool failed;

    uint8_t *sample_mask;
    struct loaded_profile arrived; /* waits for a dialog to close before it is shown */
    bool has_begun_loading;
    bool awaits_whole_load; /* it starts once the preview has had the CPUs for its rows */
    bool is_touched;        /* the user has done something since the rows came */

    struct question settled_question; /* what cancelling a slow query goes back to */
    uint32_t settled_event;
    size_t settled_steps;
    const struct view_class *settled_view; /* NULL until the first rows have come */
    VEC(struct step) steps;

    struct view *views[VIEW_COUNT];       /* by tab; NULL where there is none */
    struct view placeholder;              /* on screen while loading */
    const struct view_class *wanted_view; /* to show when the views are created */
    struct timeline *timeline;
    struct wait_pane wait_pane;
    struct following *following; /* NULL unless the recording was live */
    struct kept_place places[VIEW_COUNT];

    int64_t paint_due_ms; /* when a live pipe's screen is next painted over */
    char *search_before;  /* as it was when its prompt opened */
    bool is_slow;         /* a query is taking long enough to show its progress */
    bool shows_progress;  /* on the last line, where it offers to cancel */
    VEC(struct hotspot) hotspots;
    struct text key_names[4];
    unsigned next_key_name;
};

static inline struct explorer *explorer_of(const struct browser *browser)
{
    return (struct explorer *)browser;
}
