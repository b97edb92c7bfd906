/* The explorer's own state, behind what browser.h shows to the views, and the functions by which
 * its files work together. */
#pragma once

#include "browser/kit/browser.h"
#include "ui/keymap.h"
#include "ui/loop.h"
#include "ui/pager.h"

enum { MAX_TABS = 12 };

/* What a scene is made from. */
struct lens {
    struct filters filters;
    char *search; /* the text after `/`; never NULL */
    uint32_t event;
    bool inlines, inlines_in_dumps_only;
};

/* Something that Esc takes back: a visit to another view, or else a change of the filters. */
struct step {
    const struct view_class *view; /* the one that was left, or NULL */
    struct selected selected;
    struct lens lens; /* without a view: how it was before */
};

enum dialog_kind { DIALOG_PROMPT, DIALOG_MENU, DIALOG_PAGER };

struct dialog {
    enum dialog_kind kind;
    union {
        struct prompt prompt;
        struct menu menu;
        struct pager pager;
    };
};

struct tab {
    const struct view_class *class;
    int number; /* views with the same number take turns */
};

/* Somewhere in the frame that a click acts on. */
struct hotspot {
    struct rect rect;
    const struct action *action;
};

struct explorer {
    struct browser browser;
    struct loop loop;
    struct theme theme;
    struct keymap keymap;
    struct error *error;
    bool failed;

    uint8_t *sample_mask;
    struct loaded_profile arrived; /* waits for a dialog to close before it is shown */
    bool awaits_whole_load;        /* it starts once the preview has had the CPUs for its rows */
    bool is_touched;               /* the user has done something since the rows came */

    struct lens lens;
    struct lens settled_lens; /* what cancelling a slow query goes back to */
    size_t settled_steps;
    const struct view_class *settled_view; /* NULL until the first rows have come */
    VEC(struct step) steps;

    struct view *views[MAX_TABS]; /* by tab; NULL where there is none */
    struct view *view;            /* on screen; while loading, `placeholder` */
    struct view placeholder;
    const struct view_class *wanted_view; /* to show when the views are created */
    struct timeline *timeline;
    struct dialog *dialog;

    char *search_before; /* as it was when its prompt opened */
    bool is_slow;        /* a query is taking long enough to show its progress */
    bool shows_progress; /* on the last line, where it offers to cancel */
    struct line message;
    VEC(struct hotspot) hotspots;
    struct text key_names[4];
    unsigned next_key_name;
};

static inline struct explorer *explorer_of(const struct browser *browser)
{
    return (struct explorer *)browser;
}

/* explore.c */
void explorer_adopt_arrival(struct explorer *explorer);
void explorer_resume_loading(struct explorer *explorer);

/* preferences.c */
void keymap_init_default(struct keymap *keymap);
bool explorer_read_preferences(struct explorer *explorer, bool *use_mouse, struct error *error);
void explorer_apply_theme(struct explorer *explorer);

/* lens.c */
struct lens lens_copy(const struct lens *lens);
void lens_deinit(struct lens *lens);
/* Call before changing the filters or the search, so that Esc can undo it. */
void explorer_remember_lens(struct explorer *explorer);
/* Undoes the newest step, which must exist. */
void explorer_undo_step(struct explorer *explorer);
void explorer_drop_step(struct explorer *explorer, size_t index);
/* Asks for the scene of the present lens. */
void explorer_refocus(struct explorer *explorer);
struct selection_request explorer_selection_request(const struct explorer *explorer,
                                                    const struct filters *filters);
/* Whether there was a filter of KIND. */
bool filters_remove_kind(struct filters *filters, enum filter_kind kind);
bool filters_equal(const struct filters *a, const struct filters *b);
void explorer_note_settled(struct explorer *explorer);
void explorer_cancel_queries(struct explorer *explorer);

/* tabs.c */
extern const struct tab tabs[];
extern const size_t tab_count;
void explorer_create_views(struct explorer *explorer);
void explorer_destroy_views(struct explorer *explorer);
void explorer_refresh_views(struct explorer *explorer);
/* False if the view does not exist. */
bool explorer_switch(struct explorer *explorer, const struct view_class *class);
void explorer_switch_to_number(struct explorer *explorer, int number);
void explorer_show_samples(struct explorer *explorer);
bool explorer_can_go_back(const struct explorer *explorer);
bool explorer_go_back(struct explorer *explorer);

/* action_tables.c */
extern const struct action_table global_actions, timeline_actions, dialog_actions, prompt_actions;
/* The Nth table of all, or NULL after the last. */
const struct action_table *action_table_at(size_t index);
const struct action *action_find(const char *scope, const char *name);
/* The tables that apply now, narrowest first, ended by NULL. */
struct scopes {
    const struct action_table *tables[8];
};
struct scopes view_scopes(const struct view_class *class);
struct scopes explorer_scopes(const struct explorer *explorer);
struct scopes explorer_scopes_under_dialog(const struct explorer *explorer);
const struct action *scopes_action(const struct scopes *scopes, const struct keymap *keymap,
                                   uint32_t key);
/* Appends the first COUNT keys that run ACTION. False if there is none. */
bool text_append_keys(struct text *text, const struct keymap *keymap, const struct scopes *scopes,
                      const struct action *action, size_t count);

/* dispatch.c */
void explorer_take_input(void *context, const struct input_event *input);
enum chore_verdict explorer_judge_key(void *context, uint32_t key);
void explorer_quit(struct view *view, int value);
void explorer_move(struct view *view, int movement);

/* dialog.c */
struct pager *explorer_pager(struct explorer *explorer, const char *title);
void explorer_close_dialog(struct explorer *explorer);
/* Answers the open prompt or menu with TEXT. */
void explorer_answer_dialog(struct explorer *explorer, const char *text);
/* The dialog's list, or NULL. */
struct list *dialog_list(struct dialog *dialog);
void dialog_take_mouse(struct explorer *explorer, struct mouse mouse);

/* frame.c, title.c, hints.c */
void explorer_draw(void *context, struct canvas screen);
void explorer_draw_chore(void *explorer, struct canvas row, const struct task_progress *progress);
void explorer_draw_title(struct explorer *explorer, struct canvas *canvas);
void explorer_draw_hints(struct explorer *explorer, struct canvas canvas);
void line_add_summary(struct line *line, const struct explorer *explorer);
void line_add_breadcrumbs(struct line *line, const struct explorer *explorer, int width);
void line_add_progress(struct line *line, const struct task_progress *progress, int bar_width);

/* help.c, printing.c, copying.c */
void show_help(struct view *view, int value);
void show_command_prompt(struct view *view, int value);
void print_view(struct view *view, int value);
void copy_command(struct view *view, int value);
