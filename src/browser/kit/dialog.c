#include "browser/kit/dialog.h"

#include "browser/kit/browser.h"

void dialog_destroy(struct dialog *dialog)
{
    if (!dialog)
        return;
    if (dialog->kind == DIALOG_PROMPT)
        prompt_deinit(&dialog->prompt);
    else if (dialog->kind == DIALOG_MENU)
        menu_deinit(&dialog->menu);
    else
        pager_deinit(&dialog->pager);
    free(dialog);
}

void browser_close_dialog(struct browser *browser)
{
    dialog_destroy(browser->dialog);
    browser->dialog = NULL;
}

static struct dialog *open_dialog(struct browser *browser, enum dialog_kind kind)
{
    browser_close_dialog(browser);
    browser->dialog = NEW(struct dialog, 1);
    browser->dialog->kind = kind;
    return browser->dialog;
}

void browser_prompt(struct browser *browser, const struct prompt_request *request)
{
    prompt_init(&open_dialog(browser, DIALOG_PROMPT)->prompt, request);
}

struct menu *browser_menu(struct browser *browser, const char *title, menu_handler chosen,
                          void *context)
{
    struct menu *menu = &open_dialog(browser, DIALOG_MENU)->menu;
    menu_init(menu, title, chosen, context);
    return menu;
}

struct pager *browser_pager(struct browser *browser, const char *title)
{
    struct pager *pager = &open_dialog(browser, DIALOG_PAGER)->pager;
    pager_init(pager, title);
    return pager;
}

struct list *dialog_list(struct dialog *dialog)
{
    if (dialog->kind == DIALOG_PROMPT)
        return NULL;
    return dialog->kind == DIALOG_MENU ? &dialog->menu.list : &dialog->pager.list;
}
