/* Which views there are, which one is on screen, and the way back. */
#pragma once

#include "browser/shell/explorer.h"

struct tab {
    const struct view_class *class;
    int number; /* views with the same number take turns */
    const char *action;
};

extern const struct tab tabs[VIEW_COUNT];

/* For browser_show. */
void explorer_show(struct browser *browser, const char *name);
void explorer_create_views(struct explorer *explorer);
void explorer_destroy_views(struct explorer *explorer);
void explorer_refresh_views(struct explorer *explorer);
/* False if the view does not exist. */
bool explorer_switch(struct explorer *explorer, const struct view_class *class);
void explorer_switch_to_number(struct explorer *explorer, int number);
void explorer_show_samples(struct explorer *explorer);
bool explorer_can_go_back(const struct explorer *explorer);
bool explorer_go_back(struct explorer *explorer);

/* For --view: the view called NAME, or NULL; and the Nth name, or NULL after the last. */
const struct view_class *explorer_view_named(const char *name);
const char *explorer_view_name(size_t index);
