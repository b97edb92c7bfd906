#include "browser/shell/title.h"

#include "browser/kit/format.h"
#include "browser/shell/action_tables.h"
#include "browser/shell/frame.h"
#include "browser/shell/tabs.h"

enum { EVENT_WIDTH = 32, SHORTEST_CRUMB = 12, PARTIAL_BAR_WIDTH = 8 };

static void add_diff_totals(struct line *line, const struct scene *scene)
{
    const struct cost totals[] = {selection_total(scene->selection, scene->baseline, true),
                                  selection_total(scene->selection, scene->series, true)};
    struct diff_change change = diff_costs(totals[0], totals[1], totals, DIFF_ABSOLUTE);
    struct text text = {0};
    text_append(&text, "  ");
    text_append_period(&text, scene, totals[DIFF_OLD].period);
    text_append(&text, " → ");
    text_append_period(&text, scene, totals[DIFF_NEW].period);
    line_add(line, ROLE_NORMAL, text_string(&text));
    text_clear(&text);
    diff_format_growth(&change, &text);
    line_printf(line, change_role(&change), "  %s%s", text_string(&text),
                change.significant ? "" : " (noise)");
    text_deinit(&text);
}

void line_add_summary(struct line *line, const struct explorer *explorer)
{
    const struct scene *scene = explorer->browser.scene;
    line_add_name(line, ROLE_STRONG, scene_event(scene)->name, EVENT_WIDTH);
    if (scene->is_diff) {
        add_diff_totals(line, scene);
        return;
    }
    struct cost kept = selection_total(scene->selection, scene->series, true);
    struct text text = {0};
    text_append(&text, "  ");
    text_append_sample_count(&text, kept.samples);
    if (kept.period != kept.samples) {
        text_append(&text, "  ");
        text_append_period(&text, scene, kept.period);
    }
    line_add(line, ROLE_NORMAL, text_string(&text));
    if (kept.samples != scene_event(scene)->total.samples)
        line_printf(line, ROLE_DIM, " (%.1f%%)",
                    percent_of(kept.period, scene_event(scene)->total.period));
    text_deinit(&text);
}

static void add_crumb(struct line *line, size_t index, const char *text, int width)
{
    if (index)
        line_add(line, ROLE_DIM, " › ");
    line_add_name(line, ROLE_BREADCRUMB, text, width);
}

void line_add_breadcrumbs(struct line *line, const struct explorer *explorer, int width)
{
    const struct browser *browser = &explorer->browser;
    const struct question *question = &explorer->browser.question;
    VEC(char *) crumbs = {0};
    vec_each (filter, &question->filters.list) {
        struct text text = {0};
        filter_describe(filter, &text);
        vec_push(&crumbs, text_take(&text));
    }
    if (*question->search)
        vec_push(&crumbs, xasprintf("/%s", question->search));
    if (browser->question.relative && crumbs.count)
        vec_push(&crumbs, xstrdup("relative"));
    if (browser->question.percent_limit > 0)
        vec_push(&crumbs, xasprintf("≥%g%%", browser->question.percent_limit));

    /* The newest matter most; where even short ones do not all fit, the oldest give way. */
    size_t shown = MIN(crumbs.count, (size_t)MAX(width / (SHORTEST_CRUMB + 3), 1));
    int needed = -3;
    vec_each (crumb, &crumbs)
        needed += shown_width(*crumb) + 3;
    size_t first = needed > width ? crumbs.count - shown : 0;
    int each = needed > width && shown ? (width - 2) / (int)shown - 3 : width;
    if (first)
        line_printf(line, ROLE_DIM, "+%zu", first);
    for (size_t i = first; i < crumbs.count; i++)
        add_crumb(line, i, crumbs.items[i], each);
    vec_each (crumb, &crumbs)
        free(*crumb);
    vec_deinit(&crumbs);
}

static void add_flags(struct line *line, struct explorer *explorer)
{
    struct task_progress progress;
    if (explorer->browser.is_partial) {
        line_add(line, ROLE_WARNING, "partial ");
        if (task_queue_progress(explorer->browser.loop.loads, &progress))
            line_add_progress(line, &progress, PARTIAL_BAR_WIDTH);
        return;
    }
    /* Where a dialog or the timeline has the last line. */
    if (explorer->is_slow && !explorer->shows_progress &&
        task_queue_progress(explorer->browser.loop.queries, &progress)) {
        line_add_progress(line, &progress, PARTIAL_BAR_WIDTH);
        return;
    }
    for (size_t i = 0; i < VIEW_COUNT; i++)
        if (explorer->views[i] && tabs[i].class->flag)
            tabs[i].class->flag(explorer->views[i], line);
}

void explorer_draw_title(struct explorer *explorer, struct canvas *canvas)
{
    struct canvas row = canvas_take_top(canvas, 1);
    struct line line = {0};
    line_add_summary(&line, explorer);
    int left = canvas_line(row, 1, 0, &line) + 3;

    line_clear(&line);
    add_flags(&line, explorer);
    line_cut(&line, MAX(row.width - left, row.width / 3));
    int right = row.width - line.width - 1;
    struct canvas flags = canvas_part(row, right - 1, 0, line.width ? line.width + 2 : 0, 1);
    canvas_fill(flags, ROLE_NORMAL, " ");
    canvas_line(flags, 1, 0, &line);
    vec_push(&explorer->hotspots, {canvas_rect(flags), action_find("global", "view-health")});

    line_clear(&line);
    line_add_breadcrumbs(&line, explorer, row.width - 2);
    if (line.width && left + line.width + 2 > right)
        canvas_line(canvas_take_top(canvas, 1), 1, 0, &line);
    else
        canvas_line(row, left, 0, &line);
    line_deinit(&line);
}
