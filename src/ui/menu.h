/* A short list of choices in a box. */
#pragma once

#include "ui/list.h"

/* Gets the chosen item's value. The menu has closed by then, unless the item is a check box. */
typedef void (*menu_handler)(void *context, int value);

enum menu_check { MENU_PLAIN, MENU_UNCHECKED, MENU_CHECKED };

struct menu_item {
    char *label, *note;
    int value;
    enum menu_check check;
};

struct menu {
    char *title;
    VEC(struct menu_item) items;
    struct list list;
    menu_handler chosen;
    void *context;
    int label_width;
};

void menu_init(struct menu *menu, const char *title, menu_handler chosen, void *context);
void menu_deinit(struct menu *menu);
/* NOTE, which may be NULL, stands dimly beside the label. Both are copied. */
void menu_add(struct menu *menu, const char *label, const char *note, int value);
/* An item that flips when chosen and leaves the menu open. */
void menu_add_check(struct menu *menu, const char *label, const char *note, int value,
                    bool checked);
/* Draws the box in the middle of CANVAS. */
void menu_draw(struct menu *menu, struct canvas canvas);
