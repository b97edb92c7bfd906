/* The rows of a function's menu that say whose code it is, and change that. */
#pragma once

#include "browser/kit/browser.h"

/* Adds them to MENU with VALUE, for the selected function. */
void menu_add_owner(struct menu *menu, struct view *view, int value);
/* An action: counts the selected function's file or object as a library's, or as the user's. */
void flip_owner(struct view *view, int value);
