#include "browser/shell/frame.h"

#include "browser/shell/action_tables.h"
#include "browser/shell/arrival.h"
#include "browser/shell/filtering.h"
#include "browser/shell/global_actions.h"
#include "browser/shell/hints.h"
#include "browser/shell/live_line.h"
#include "browser/shell/tab_bar.h"
#include "browser/shell/timeline.h"
#include "browser/shell/title.h"
#include "ui/starving.h"

enum {
    LOADING_BAR_WIDTH = 40,
    LONGEST_MESSAGE_ROWS = 6,
    /* With fewer rows, the view gets the tabs' and the title's too. */
    ROWS_FOR_CHROME = 6,
};

void line_add_progress(struct line *line, const struct task_progress *progress, int bar_width)
{
    enum { PULSE_MS = 100 };
    int start = 0;
    int filled = (int)(progress->share * bar_width);
    if (progress->share < 0) {
        filled = MAX(bar_width / 5, 1);
        start = (int)(progress->busy_ms / PULSE_MS % MAX(bar_width - filled + 1, 1));
    }
    line_repeat(line, ROLE_BORDER, "░", start);
    line_repeat(line, ROLE_BAR, "█", filled);
    line_repeat(line, ROLE_BORDER, "░", bar_width - filled - start);
    if (progress->share >= 0)
        line_printf(line, ROLE_NORMAL, " %3.0f%%", 100 * progress->share);
    else
        line_repeat(line, ROLE_NORMAL, " ", 5);
}

static void draw_loading(struct explorer *explorer, struct canvas canvas)
{
    struct task_progress progress = {.share = -1};
    if (!task_queue_progress(explorer->browser.loop.queries, &progress))
        task_queue_progress(explorer->browser.loop.loads, &progress);
    struct line line = {0};
    line_add_progress(&line, &progress, MIN(LOADING_BAR_WIDTH, canvas.width - 7));
    int x = MAX(canvas.width - line.width, 0) / 2;
    int y = canvas.height / 3;
    canvas_text(canvas, x, y, ROLE_STRONG, progress.stage ?: "Loading");
    canvas_line(canvas, x, y + 1, &line);
    line_deinit(&line);
}

/* A long message grows upward over the view. */
static void draw_message(struct explorer *explorer, struct canvas screen)
{
    const char *text = text_string(&explorer->browser.message.text);
    enum role role = explorer->browser.message.spans.items[0].role;
    int rows = canvas_paragraph(canvas_part(screen, 1, 0, screen.width, 0), role, text);
    struct canvas place = canvas_take_bottom(&screen, MIN(rows, LONGEST_MESSAGE_ROWS));
    canvas_fill(place, ROLE_NORMAL, " ");
    canvas_paragraph(canvas_part(place, 1, 0, place.width, place.height), role, text);
}

static void draw_progress(const struct explorer *explorer, struct canvas row,
                          const struct task_progress *progress, bool can_cancel)
{
    struct line line = {0};
    struct text key = {0};
    line_printf(&line, ROLE_NORMAL, " %s ", progress->stage ?: "Working");
    line_add_progress(&line, progress, 20);
    if (can_cancel && text_append_keys(&key, &explorer->keymap, &(struct scopes){{&global_actions}},
                                       action_find("global", "undo"), 1)) {
        line_printf(&line, ROLE_KEY, "  %s", text_string(&key));
        line_add(&line, ROLE_NORMAL, " cancel");
    }
    canvas_line(row, 0, 0, &line);
    text_deinit(&key);
    line_deinit(&line);
}

void explorer_draw_chore(void *explorer, struct canvas row, const struct task_progress *progress)
{
    draw_progress(explorer, row, progress, true);
}

static void draw_last_line(struct explorer *explorer, struct canvas screen, struct canvas row)
{
    struct task_progress progress;
    bool is_busy = task_queue_progress(explorer->browser.loop.queries, &progress);
    bool is_loading = explorer->browser.view == &explorer->placeholder;
    explorer->is_slow = is_busy && progress.busy_ms >= PROGRESS_AFTER_MS;
    explorer->shows_progress = explorer->is_slow && !is_loading && !explorer->browser.dialog &&
                               !timeline_is_open(explorer->timeline);
    if (!is_busy) {
        explorer_note_settled(explorer);
        explorer_resume_loading(explorer);
    }
    if (explorer->browser.dialog && explorer->browser.dialog->kind == DIALOG_PROMPT)
        prompt_draw(&explorer->browser.dialog->prompt, screen);
    else if (explorer->shows_progress)
        draw_progress(explorer, row, &progress, explorer->settled_view);
    else if (explorer->browser.message.width)
        draw_message(explorer, screen);
    else
        explorer_draw_hints(explorer, row);
}

/* Only one cursor may look active. */
static void draw_menu(struct menu *menu, struct canvas canvas)
{
    for (int i = 0; i < canvas.grid->width * canvas.grid->height; i++)
        if (canvas.grid->cells[i].role == ROLE_SELECTED)
            canvas.grid->cells[i].role = ROLE_MARKED;
    menu_draw(menu, canvas);
}

static void take_back_starved_query(struct explorer *explorer)
{
    if (!task_queue_take_starved(explorer->browser.loop.queries))
        return;
    if (explorer->settled_view)
        explorer_cancel_queries(explorer);
    browser_warn(&explorer->browser, STARVED_MESSAGE);
}

void explorer_draw(void *context, struct canvas screen)
{
    struct explorer *explorer = context;
    take_back_starved_query(explorer);
    struct canvas rest = screen;
    bool has_chrome = screen.height >= ROWS_FOR_CHROME;
    explorer->hotspots.count = 0;
    explorer_draw_tabs(explorer, canvas_take_top(&rest, has_chrome));
    struct canvas last_row = canvas_take_bottom(&rest, screen.height > 2);
    struct canvas dialog_area = rest;
    if (explorer->browser.view == &explorer->placeholder) {
        draw_loading(explorer, rest);
    } else {
        if (has_chrome) {
            explorer_draw_live_line(explorer, &rest);
            explorer_draw_title(explorer, &rest);
        }
        timeline_draw(explorer->timeline, &rest);
        struct canvas pane = wait_pane_place(&explorer->browser, &rest);
        explorer->browser.view->class->draw(explorer->browser.view, rest);
        wait_pane_draw(&explorer->wait_pane, &explorer->browser, pane);
    }
    if (explorer->browser.dialog && explorer->browser.dialog->kind == DIALOG_MENU)
        draw_menu(&explorer->browser.dialog->menu, dialog_area);
    else if (explorer->browser.dialog && explorer->browser.dialog->kind == DIALOG_PAGER)
        pager_draw(&explorer->browser.dialog->pager, dialog_area);
    draw_last_line(explorer, screen, last_row);
}
