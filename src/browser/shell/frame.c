/* Puts a frame together: the tabs, the title, the timeline, the view, a dialog and the last line.
 */
#include "browser/shell/explorer.h"
#include "browser/shell/timeline.h"

enum {
    LOADING_BAR_WIDTH = 40,
    LONGEST_MESSAGE_ROWS = 6,
    /* With fewer rows, the view gets the tabs' and the title's too. */
    ROWS_FOR_CHROME = 6,
};

static void say(struct browser *browser, enum role role, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

static void say(struct browser *browser, enum role role, const char *format, va_list arguments)
{
    struct line *message = &explorer_of(browser)->message;
    struct text raw = {0};
    text_vprintf(&raw, format, arguments);
    line_clear(message);
    line_add(message, role, text_string(&raw));
    text_deinit(&raw);
}

void browser_say(struct browser *browser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(browser, ROLE_STRONG, format, arguments);
    va_end(arguments);
}

void browser_warn(struct browser *browser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(browser, ROLE_ERROR, format, arguments);
    va_end(arguments);
}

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
    if (!task_queue_progress(explorer->loop.queries, &progress))
        task_queue_progress(explorer->loop.loads, &progress);
    struct line line = {0};
    line_add_progress(&line, &progress, MIN(LOADING_BAR_WIDTH, canvas.width - 7));
    int x = MAX(canvas.width - line.width, 0) / 2;
    int y = canvas.height / 3;
    canvas_text(canvas, x, y, ROLE_STRONG, progress.stage ?: "Loading");
    canvas_line(canvas, x, y + 1, &line);
    line_deinit(&line);
}

static const struct action *action_of_tab(int number)
{
    const struct action *first = action_find("global", "view-report");
    return first + number - first->value;
}

/* What gives way where the screen is narrow: the spacing, and then the titles of the other tabs. */
enum tab_style { TABS_SPACED, TABS_TIGHT, TABS_NUMBERED };

static void add_tabs(struct explorer *explorer, struct canvas canvas, struct line *line,
                     enum tab_style style)
{
    struct scopes scopes = {{&global_actions}};
    struct text key = {0};
    for (size_t i = 0; i < tab_count; i++) {
        bool is_active = explorer->views[i] == explorer->view;
        bool has_twin = false;
        for (size_t j = 0; j < tab_count; j++)
            has_twin |= j != i && tabs[j].number == tabs[i].number && explorer->views[j] &&
                        (explorer->views[j] == explorer->view || (j < i && !is_active));
        if (!explorer->views[i] || has_twin)
            continue;
        const struct action *action = action_of_tab(tabs[i].number);
        text_clear(&key);
        text_append_keys(&key, &explorer->keymap, &scopes, action, 1);
        int start = line->width;
        enum role role = is_active ? ROLE_ACTIVE_TAB : ROLE_TAB_BAR;
        line_printf(line, role, " %s", text_string(&key));
        if (style != TABS_NUMBERED || is_active)
            line_printf(line, role, " %s", tabs[i].class->title);
        if (style != TABS_TIGHT || is_active)
            line_add(line, role, " ");
        vec_push(&explorer->hotspots,
                 {canvas_rect(canvas_part(canvas, start, 0, line->width - start, 1)), action});
    }
    text_deinit(&key);
}

static void draw_tabs(struct explorer *explorer, struct canvas canvas)
{
    struct line line = {0};
    add_tabs(explorer, canvas, &line, TABS_SPACED);
    for (enum tab_style style = TABS_TIGHT; style <= TABS_NUMBERED && line.width > canvas.width;
         style++) {
        line_clear(&line);
        explorer->hotspots.count = 0;
        add_tabs(explorer, canvas, &line, style);
    }
    if (!line.width)
        line_add(&line, ROLE_TAB_BAR, " perfdrill ");
    canvas_fill(canvas, ROLE_TAB_BAR, " ");
    int room = canvas.width - canvas_line(canvas, 0, 0, &line) - 2;
    const struct browser *browser = &explorer->browser;
    const char *title = browser->request->title;
    char *both = NULL;
    if (browser->request->is_diff && browser->profile && browser->profile->input_count > 1) {
        const char *newer = browser->profile->inputs[1]->recording->name;
        both = xasprintf("%s → %s", browser->profile->inputs[0]->recording->name, newer);
        title = shown_width(both) <= room ? both : newer;
    }
    if (shown_width(title) > room && strchr(title, '/'))
        title = strrchr(title, '/') + 1;
    line_clear(&line);
    line_add_name(&line, ROLE_TAB_BAR, title, room >= 6 ? room : 0);
    canvas_line(canvas, canvas.width - line.width - 1, 0, &line);
    free(both);
    line_deinit(&line);
}

/* A long message grows upward over the view. */
static void draw_message(struct explorer *explorer, struct canvas screen)
{
    const char *text = text_string(&explorer->message.text);
    enum role role = explorer->message.spans.items[0].role;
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
    bool is_busy = task_queue_progress(explorer->loop.queries, &progress);
    bool is_loading = explorer->view == &explorer->placeholder;
    explorer->is_slow = is_busy && progress.busy_ms >= PROGRESS_AFTER_MS;
    explorer->shows_progress = explorer->is_slow && !is_loading && !explorer->dialog &&
                               !timeline_is_open(explorer->timeline);
    if (!is_busy) {
        explorer_note_settled(explorer);
        explorer_resume_loading(explorer);
    }
    if (explorer->dialog && explorer->dialog->kind == DIALOG_PROMPT)
        prompt_draw(&explorer->dialog->prompt, screen);
    else if (explorer->shows_progress)
        draw_progress(explorer, row, &progress, explorer->settled_view);
    else if (explorer->message.width)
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

void explorer_draw(void *context, struct canvas screen)
{
    struct explorer *explorer = context;
    struct canvas rest = screen;
    bool has_chrome = screen.height >= ROWS_FOR_CHROME;
    explorer->hotspots.count = 0;
    draw_tabs(explorer, canvas_take_top(&rest, has_chrome));
    struct canvas last_row = canvas_take_bottom(&rest, screen.height > 2);
    struct canvas dialog_area = rest;
    if (explorer->view == &explorer->placeholder) {
        draw_loading(explorer, rest);
    } else {
        if (has_chrome)
            explorer_draw_title(explorer, &rest);
        timeline_draw(explorer->timeline, &rest);
        explorer->view->class->draw(explorer->view, rest);
    }
    if (explorer->dialog && explorer->dialog->kind == DIALOG_MENU)
        draw_menu(&explorer->dialog->menu, dialog_area);
    else if (explorer->dialog && explorer->dialog->kind == DIALOG_PAGER)
        pager_draw(&explorer->dialog->pager, dialog_area);
    draw_last_line(explorer, screen, last_row);
}
