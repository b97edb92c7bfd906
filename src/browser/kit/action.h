/* Everything that a key can do is a row of an action table. The rows yield the help screen, the
 * hints, the `:` prompt and the manual's key list. Keys are given to them in keymaps/default, under
 * the table's scope. */
#pragma once

#include <stdbool.h>

struct view;

/* A table ends with a row that has no name. */
struct action {
    const char *name; /* in keymaps and at the `:` prompt */
    const char *help; /* no capital, no full stop; at most 50 cells */
    /* VIEW is the one on screen. If this opens a prompt or a menu, then `:NAME TEXT` answers it. */
    void (*run)(struct view *view, int value);
    int value;        /* lets rows share a handler */
    const char *hint; /* a word for the bottom line, or NULL; "" shares the next one */
    int hint_rank;    /* where not all fit, lower ranks come first */
    /* Optional: whether the hint is worth its room just now. */
    bool (*is_useful)(struct view *view);
};

struct action_table {
    const char *scope; /* its section in a keymap */
    const char *title; /* its heading in help */
    const struct action *rows;
};
