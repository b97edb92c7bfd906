#include "browser/shell/tab_bar.h"

#include "browser/shell/action_tables.h"
#include "browser/shell/global_actions.h"
#include "browser/shell/tabs.h"

enum { WHOLE_TITLE = 16, SHORTEST_TITLE = 3 };

/* What gives way where the screen is narrow: the spacing, then the ends of the other tabs' titles,
 * then those titles, and at last the first tabs, so that the active one stays in sight. */
struct tab_style {
    bool is_spaced;
    int title_length;
    size_t first;
};

static bool is_shown(const struct explorer *explorer, size_t tab)
{
    const struct view *active = explorer->browser.view;
    for (size_t i = 0; i < VIEW_COUNT; i++)
        if (i != tab && tabs[i].number == tabs[tab].number && explorer->views[i] &&
            (explorer->views[i] == active || (i < tab && explorer->views[tab] != active)))
            return false;
    const struct view *view = explorer->views[tab];
    return view && (view == active || !view->class->is_offered || view->class->is_offered(view));
}

/* Returns where the active tab ends. */
static int add_tabs(struct explorer *explorer, struct canvas canvas, struct line *line,
                    struct tab_style style)
{
    struct scopes scopes = {{&global_actions}};
    struct text key = {0};
    int active_end = 0;
    line_clear(line);
    explorer->hotspots.count = 0;
    for (size_t i = style.first; i < VIEW_COUNT; i++) {
        if (!is_shown(explorer, i))
            continue;
        bool is_active = explorer->views[i] == explorer->browser.view;
        const struct action *action = action_find("global", tabs[i].action);
        text_clear(&key);
        text_append_keys(&key, &explorer->keymap, &scopes, action, 1);
        int start = line->width;
        enum role role = is_active ? ROLE_ACTIVE_TAB : ROLE_TAB_BAR;
        line_printf(line, role, " %s", text_string(&key));
        if (style.title_length || is_active)
            line_printf(line, role, " %.*s", is_active ? WHOLE_TITLE : style.title_length,
                        tabs[i].class->title);
        if (style.is_spaced || is_active)
            line_add(line, role, " ");
        active_end = is_active ? line->width : active_end;
        vec_push(&explorer->hotspots,
                 {canvas_rect(canvas_part(canvas, start, 0, line->width - start, 1)), action});
    }
    text_deinit(&key);
    return active_end;
}

static void add_fitting_tabs(struct explorer *explorer, struct canvas canvas, struct line *line)
{
    add_tabs(explorer, canvas, line, (struct tab_style){true, WHOLE_TITLE, 0});
    for (int length = WHOLE_TITLE; length >= SHORTEST_TITLE && line->width > canvas.width; length--)
        add_tabs(explorer, canvas, line, (struct tab_style){.title_length = length});
    if (line->width > canvas.width)
        add_tabs(explorer, canvas, line, (struct tab_style){.is_spaced = true});
    if (line->width <= canvas.width)
        return;
    struct tab_style style = {0};
    while (add_tabs(explorer, canvas, line, style) > canvas.width &&
           explorer->views[style.first] != explorer->browser.view)
        style.first++;
}

void explorer_draw_tabs(struct explorer *explorer, struct canvas canvas)
{
    struct line line = {0};
    add_fitting_tabs(explorer, canvas, &line);
    if (!line.width)
        line_add(&line, ROLE_TAB_BAR, " perfdrill ");
    canvas_fill(canvas, ROLE_TAB_BAR, " ");
    int room = canvas.width - canvas_line(canvas, 0, 0, &line) - 2;
    const struct browser *browser = &explorer->browser;
    const char *title = browser->request->title;
    char *both = NULL;
    if (browser->question.is_diff && browser->profile && browser->profile->input_count > 1) {
        const char *newer =
            browser->profile->inputs[MAX(browser->profile->options.old_runs, 1)]->name;
        both = xasprintf("%s → %s", browser->profile->inputs[0]->name, newer);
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
