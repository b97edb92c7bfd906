/* The one prompt, menu or pager that may lie over the view. It closes before the views go, so its
 * context may be a view. */
#pragma once

#include "ui/menu.h"
#include "ui/pager.h"
#include "ui/prompt.h"

struct browser;

enum dialog_kind { DIALOG_PROMPT, DIALOG_MENU, DIALOG_PAGER };

struct dialog {
    enum dialog_kind kind;
    union {
        struct prompt prompt;
        struct menu menu;
        struct pager pager;
    };
};

void browser_prompt(struct browser *browser, const struct prompt_request *request);
/* An empty menu, to fill with menu_add. */
struct menu *browser_menu(struct browser *browser, const char *title, menu_handler chosen,
                          void *context);
/* An empty pager, to fill with pager_add_line. */
struct pager *browser_pager(struct browser *browser, const char *title);
void browser_close_dialog(struct browser *browser);

/* Takes NULL. */
void dialog_destroy(struct dialog *dialog);
/* The dialog's list, or NULL. */
struct list *dialog_list(struct dialog *dialog);
