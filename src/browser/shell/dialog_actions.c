#include "browser/shell/dialog_actions.h"

#include "browser/shell/dispatch.h"

#include <strings.h>

/* Runs the dialog's handler. It may open the next dialog, so this one is set aside meanwhile. */
static void confirm(struct explorer *explorer)
{
    struct dialog *dialog = explorer->browser.dialog;
    bool stays = false;
    explorer->browser.dialog = NULL;
    if (dialog->kind == DIALOG_PROMPT) {
        struct prompt *prompt = &dialog->prompt;
        char *text = prompt_text(prompt);
        stays = !prompt->request.accept(prompt->request.context, text, &prompt->refusal);
        free(text);
    } else if (dialog->kind == DIALOG_MENU && dialog->menu.list.cursor < dialog->menu.items.count) {
        struct menu_item *item = &dialog->menu.items.items[dialog->menu.list.cursor];
        stays = item->check != MENU_PLAIN;
        if (stays)
            item->check = item->check == MENU_CHECKED ? MENU_UNCHECKED : MENU_CHECKED;
        dialog->menu.chosen(dialog->menu.context, item->value);
    }
    if (stays && !explorer->browser.dialog)
        explorer->browser.dialog = dialog;
    else
        dialog_destroy(dialog);
}

static void answer_menu(struct explorer *explorer, struct menu *menu, const char *text)
{
    vec_each (item, &menu->items) {
        if (!strcasecmp(item->label, text)) {
            bool stays = item->check != MENU_PLAIN;
            menu->list.cursor = item - menu->items.items;
            confirm(explorer);
            if (stays)
                browser_close_dialog(&explorer->browser);
            return;
        }
    }
    browser_warn(&explorer->browser, "'%s' is none of these", text);
}

void explorer_answer_dialog(struct explorer *explorer, const char *text)
{
    struct dialog *dialog = explorer->browser.dialog;
    if (dialog->kind == DIALOG_MENU) {
        answer_menu(explorer, &dialog->menu, text);
    } else if (dialog->kind == DIALOG_PROMPT) {
        text_clear(&dialog->prompt.before);
        text_append(&dialog->prompt.before, text);
        confirm(explorer);
    }
}

void dialog_take_mouse(struct explorer *explorer, struct mouse mouse)
{
    struct list *list = dialog_list(explorer->browser.dialog);
    if (!list)
        return;
    list_mouse(list, mouse);
    if (mouse.action != MOUSE_PRESS)
        return;
    if (!rect_holds(list->area, mouse.x, mouse.y))
        browser_close_dialog(&explorer->browser);
    else if (explorer->browser.dialog->kind == DIALOG_MENU)
        confirm(explorer);
}

static void accept_dialog(struct view *view, int value UNUSED)
{
    if (view->browser->dialog)
        confirm(explorer_of(view->browser));
}

static void cancel_dialog(struct view *view, int value UNUSED)
{
    struct explorer *explorer = explorer_of(view->browser);
    struct dialog *dialog = explorer->browser.dialog;
    if (dialog && dialog->kind == DIALOG_PROMPT && dialog->prompt.request.changed)
        dialog->prompt.request.changed(dialog->prompt.request.context, dialog->prompt.initial);
    browser_close_dialog(&explorer->browser);
}

static void edit(struct view *view, int how)
{
    prompt_edit(&view->browser->dialog->prompt, how);
}

static bool is_in_menu(struct view *view)
{
    return view->browser->dialog->kind == DIALOG_MENU;
}

static const struct action dialog_rows[] = {
    {"choose", "choose the item, or tick it", accept_dialog, .hint = "choose",
     .is_useful = is_in_menu},
    {"close", "close the box", cancel_dialog, .hint = "close"},
    {0},
};

const struct action_table dialog_actions = {"dialog", "Menus and boxes", dialog_rows};

static const struct action prompt_rows[] = {
    {"accept", "take the text", .run = accept_dialog},
    {"cancel", "leave things as they were", .run = cancel_dialog},
    {"complete", "put in the next word that fits", edit, .value = PROMPT_COMPLETE},
    {"cursor-left", "go one character left", edit, .value = PROMPT_LEFT},
    {"cursor-right", "go one character right", edit, .value = PROMPT_RIGHT},
    {"cursor-start", "go to the start", edit, .value = PROMPT_START},
    {"cursor-end", "go to the end", edit, .value = PROMPT_END},
    {"erase", "erase the character before the cursor", edit, .value = PROMPT_ERASE},
    {"delete", "erase the character under the cursor", edit, .value = PROMPT_DELETE},
    {"erase-word", "erase the word before the cursor", edit, .value = PROMPT_ERASE_WORD},
    {"erase-line", "erase all", edit, .value = PROMPT_ERASE_LINE},
    {"interrupt", "quit", .run = explorer_quit},
    {0},
};

const struct action_table prompt_actions = {"prompt", "Prompts", prompt_rows};
