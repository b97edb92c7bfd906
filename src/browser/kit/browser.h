/* What the views share, and what they may ask of the explorer around them: one scene, one selected
 * function, background queries, messages and dialogs. UI thread only. */
#pragma once

#include "base/string_pool.h"
#include "browser/kit/dialog.h"
#include "browser/kit/request.h"
#include "browser/kit/scene.h"
#include "browser/kit/view.h"
#include "model/functions/successors.h"
#include "ui/loop.h"

/* What the cursor is on. Each is NO_ID where the row does not settle it. */
struct selected {
    function_id function;
    frame_id frame;     /* set only where one place is meant, such as a frame of a sample's stack */
    context_id context; /* for its thread */
    uint32_t object_name_plus_one;   /* a string id, for a row that is an object and no function */
    const struct sort_key *data_key; /* for a row that is a type or a value; or NULL */
    uint32_t data_label;             /* then a string id */
};

/* Several changes at once, which one Esc undoes. */
struct leap {
    const char *view, *event; /* NULL keeps it; an event has other rows, so it ends the search */
    uint64_t dropped;         /* the filters to take off first, as a set of FILTER_BIT */
    struct {
        enum filter_kind kind;
        const char *value; /* "" if it takes none; NULL for an unused slot */
    } added[3];
    bool adjusts;     /* a run of these, as of zooms and pans, is undone as one */
    const char *sort; /* as --sort; NULL keeps the keys */
};

#define FILTER_BIT(name) (UINT64_C(1) << FILTER_##name)

/* What only the shell can do, since it knows all views and keys. Views call browser_show etc. */
struct browser_host {
    void (*show)(struct browser *browser, const char *name);
    void (*push_filter)(struct browser *browser, enum filter_kind kind, const char *value);
    const char *(*key)(struct browser *browser, const char *scope, const char *name);
    bool (*leap)(struct browser *browser, const struct leap *leap);
};

struct browser {
    const struct explore_request *request;
    struct profile *profile;
    bool is_partial;     /* a preview of the file's start */
    bool is_live;        /* newer profiles will take its place */
    struct scene *scene; /* never NULL while views exist */
    struct selected selected;
    struct sample_origin samples; /* for the Script view */
    /* Keys change it. Its event, view and function are the first ones: see `event` and `selected`.
     */
    struct question question;
    uint32_t event;

    /* For the kit and the shell. */
    const struct browser_host *host;
    struct loop loop;
    struct string_pool typed; /* the question's strings that keys have set */
    struct view *view;        /* on screen */
    struct dialog *dialog;
    struct line message;
};

/* Runs a query in the background, cancelling VIEW's last one of that class. Queries run one at a
 * time. The browser shows their progress, lets Esc cancel them and redraws when they finish. */
void view_query(struct view *view, const struct task_class *class, void *data);
bool view_is_waiting(const struct view *view);
/* For an action that works on the view's own state and may take long: RUN has that state to itself,
 * while the user sees progress and may cancel. False, with a message, if they did. */
bool view_do_chore(struct view *view, void (*run)(void *data, struct job *job), void *data);
/* An answer may come after the user has gone on; it must then leave the selection alone. */
bool view_is_on_screen(const struct view *view);

/* Makes FUNCTION the selected one, with no frame or context. It refreshes nothing. */
void browser_select(struct browser *browser, function_id function);
/* Goes to the view called NAME; Esc comes back. */
void browser_show(struct browser *browser, const char *name);
/* Adds a filter, which Esc undoes; a wrong VALUE gets a message. A new scene follows. */
void browser_push_filter(struct browser *browser, enum filter_kind kind, const char *value);
/* False, with a message, if a filter's value or the event is wrong. A new scene follows. */
bool browser_leap(struct browser *browser, const struct leap *leap);
/* Sets the question's --FLAG, and refreshes nothing. VALUE is copied. */
bool browser_set(struct browser *browser, const char *flag, const char *value, struct error *error);
/* The text after `/`, for a `struct pattern`; views are refreshed when it changes. */
const char *browser_search(const struct browser *browser);
/* The denominator of percentages in SCENE. */
struct cost browser_total(const struct browser *browser, const struct scene *scene);

/* These replace the hints until the next key. */
void browser_say(struct browser *browser, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void browser_warn(struct browser *browser, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* The key now bound to an action, such as "a", or else ":NAME"; for notices. Valid for the next
 * few calls. */
const char *browser_key(struct browser *browser, const char *scope, const char *name);
