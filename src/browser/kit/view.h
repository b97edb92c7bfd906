/* A view is one tab of the explorer. It embeds `struct view` as its first member, asks its
 * questions of the browser's scene in the background, and draws the last answer that it got.
 *
 * A view is created once there is a scene, and lives until the profile goes (a preview is replaced
 * by the whole profile). All methods but `print` run on the UI thread. Only name, title, create,
 * destroy and draw are required. */
#pragma once

#include "browser/kit/action.h"
#include "browser/kit/sample_origin.h"
#include "ui/list.h"

struct annotate_options;
struct browser;
struct succession;

struct view {
    const struct view_class *class; /* both set by the browser, after `create` */
    struct browser *browser;
};

/* For a view_class: the methods that nearly every view has. */
#define VIEW_METHODS(creates, destroys, refreshes, migrates, draws)                                \
    .create = (creates), .destroy = (destroys), .refresh = (refreshes), .migrate = (migrates),     \
    .draw = (draws)

struct view_class {
    const char *name;  /* for --view */
    const char *title; /* on its tab */
    const struct action_table *actions[5];
    /* A view that shows functions gets the menu, the zooms and the stack filters, which act on the
     * browser's selected function. This is their place in help and hints. */
    enum { NO_FUNCTION_KEYS, FUNCTION_KEYS_FIRST, FUNCTION_KEYS_LAST } function_keys;

    /* Whether this profile has anything for it; otherwise it gets no tab. */
    bool (*exists)(const struct browser *browser);
    /* Optional: if not, its tab shows only while it is on screen. There may be no scene. */
    bool (*is_offered)(const struct view *view);
    /* Must be quick: every view is created, shown or not. */
    struct view *(*create)(struct browser *browser);
    /* Its queries have been cancelled and have ended. */
    void (*destroy)(struct view *view);
    /* It has come on screen, or is there and the scene has changed. If what it shows is not of
     * browser->scene and browser->selected, it starts a query. */
    void (*refresh)(struct view *view);
    void (*draw)(struct view *view, struct canvas canvas);
    /* A live recording's next profile is coming, and no query runs. The view drops all that it has
     * of the old one, and keeps its place in terms that `refresh` finds in the new one. Without
     * this it is created anew, and only its list keeps its place, by name if it is an outline. */
    void (*migrate)(struct view *view, struct succession *succession);

    /* The list that has the focus, or NULL: movement keys, the mouse and `p` go to it. */
    struct list *(*list)(struct view *view);
    /* These come before the list, and return whether they dealt with the input. */
    bool (*move)(struct view *view, enum movement movement);
    bool (*mouse)(struct view *view, struct mouse mouse);
    /* Esc or q: closes or undoes one thing of its own, if there is any. */
    bool (*back)(struct view *view);

    /* `p`: all of the view as it stands, where that is more than its list. Runs as a chore. */
    void (*print)(struct view *view, FILE *stream, struct job *job);
    /* The file to print to, if not perfdrill-NAME.txt. The browser makes the name safe. */
    void (*print_name)(struct view *view, struct text *out);
    /* `y`: how it lists code, if it does. All else that it shows follows from the question. */
    const struct annotate_options *(*listing)(struct view *view);
    /* `y`: the function that it is about, where that need not be the selected one. */
    function_id (*subject)(struct view *view);
    /* `r`: fills the empty ORIGIN. Without this, the samples through the selected function. */
    void (*samples_behind)(struct view *view, struct sample_origin *origin);
    /* Adds a few words to the title, whichever view is on screen, as Health does for its worst
     * finding. Such a view is refreshed with every scene, shown or not. */
    void (*flag)(struct view *view, struct line *out);
};
