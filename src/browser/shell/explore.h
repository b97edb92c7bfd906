/* The explorer's one entry point, for the commands. */
#pragma once

#include "browser/kit/request.h"

/* Whether to explore and not print, when no flag says: standard output is a terminal. */
bool explorer_is_wanted(void);
/* Runs until the user quits. On failure the terminal is restored and ERROR says why. */
bool explore(const struct explore_request *request, struct error *error);

/* For --view: the view called NAME, or NULL; and the Nth name, or NULL after the last. */
const struct view_class *explorer_view_named(const char *name);
const char *explorer_view_name(size_t index);

/* For the manual: every action, table by table, with its default keys, such as "p P". */
typedef void (*explorer_key_visitor)(void *context, const char *table_title, const char *action,
                                     const char *keys, const char *help);
void explorer_list_keys(explorer_key_visitor visit, void *context);
