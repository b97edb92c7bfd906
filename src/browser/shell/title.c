#include "browser/shell/title.h"

#include "browser/kit/format.h"
#include "browser/shell/action_tables.h"
#include "browser/shell/frame.h"
#include "browser/shell/tabs.h"
#include "model/waiting/waits.h"

enum { EVENT_WIDTH = 32, SHORTEST_CRUMB = 12, PARTIAL_BAR_WIDTH = 8 };

static void add_diff_totals(struct line *line, const struct scene *scene)
{
    const struct cost totals[] = {selection_total(scene->selection, scene->baseline, true),
                                  selection_total(scene->selection, scene->series, true)};
    struct diff_change change =
        diff_costs(&scene->runs, totals[0], totals[1], totals, DIFF_ABSOLUTE);
    struct text text = {0};
    text_append(&text, "  ");
    text_append_period(&text, scene, diff_mean(&scene->runs, DIFF_OLD, totals[DIFF_OLD].period));
    text_append(&text, " → ");
    text_append_period(&text, scene, diff_mean(&scene->runs, DIFF_NEW, totals[DIFF_NEW].period));
    line_add(line, ROLE_NORMAL, text_string(&text));
    text_clear(&text);
    diff_format_growth(&change, &text);
    line_printf(line, change_role(&change), "  %s%s", text_string(&text),
                change.significant ? "" : " (noise)");
    if (scene->is_steady_load)
        line_add(line, ROLE_WARNING, "  steady load? see --shares");
    text_deinit(&text);
}

/* What a summary leaves out, more at each step, where the line is short. */
enum brevity { WHOLE, WITHOUT_WORDS, WITHOUT_SAMPLES, WITHOUT_CPUS, WITHOUT_ELAPSED };

static void append_times(struct text *text, const struct cpu_time *time, enum brevity brevity)
{
    bool is_terse = brevity >= WITHOUT_WORDS && time->busy;
    if (time->busy) {
        text_append(text, time->is_estimate ? "  ≈" : "  ");
        duration_format(time->busy, text);
        text_append(text, " CPU");
    }
    if (time->elapsed && brevity < WITHOUT_ELAPSED) {
        text_append(text, is_terse ? " in " : "  ");
        duration_format(time->elapsed, text);
        text_append(text, is_terse ? "" : " elapsed");
    }
    if (time->cpus > 0 && brevity < WITHOUT_CPUS)
        text_printf(text, "  %.*f CPUs busy", time->cpus < 0.095 ? 2 : 1, time->cpus);
}

/* A wait is one sample however long it is, so their number would say nothing. */
static void add_wait_totals(struct line *line, const struct scene *scene, enum brevity brevity)
{
    const struct profile_event *event = scene_event(scene);
    struct cpu_time time = scene->cpu_time;
    uint64_t kept = selection_total(scene->selection, scene->series, true).period;
    struct text text = {0};
    duration_format(kept, &text);
    line_printf(line, ROLE_NORMAL, "  %s", text_string(&text));
    if (kept != event->total.period)
        line_printf(line, ROLE_DIM, " (%.1f%%)", percent_of(kept, event->total.period));
    text_clear(&text);
    if (brevity < WITHOUT_SAMPLES || kept == event->total.period) {
        text_append(&text, " in ");
        text_append_count(&text, time.threads);
        text_append(&text, time.threads == 1 ? " thread" : " threads");
    }
    if (strcmp(event->name, wait_event_names[WAIT_WALL]))
        time.cpus = 0;
    append_times(&text, &time, brevity);
    line_add(line, ROLE_NORMAL, text_string(&text));
    text_deinit(&text);
}

static void add_summary(struct line *line, const struct scene *scene, enum brevity brevity)
{
    const struct profile_event *event = scene_event(scene);
    const struct cpu_time *time = &scene->cpu_time;
    line_add_name(line, ROLE_STRONG, event->name, EVENT_WIDTH);
    if (scene->is_diff) {
        add_diff_totals(line, scene);
        return;
    }
    if (event->is_derived) {
        add_wait_totals(line, scene, brevity);
        return;
    }
    struct cost kept = selection_total(scene->selection, scene->series, true);
    bool is_filtered = kept.samples != event->total.samples;
    bool is_cpu_time = time->busy && !time->is_estimate;
    struct text text = {0};
    if (brevity < WITHOUT_SAMPLES || is_filtered || !time->busy) {
        text_append(&text, "  ");
        text_append_sample_count(&text, kept.samples);
    }
    if (kept.period != kept.samples && !is_cpu_time && (brevity == WHOLE || !time->busy)) {
        text_append(&text, "  ");
        text_append_period(&text, scene, kept.period);
    }
    line_add(line, ROLE_NORMAL, text_string(&text));
    if (is_filtered)
        line_printf(line, ROLE_DIM, " (%.1f%%)", percent_of(kept.period, event->total.period));
    text_clear(&text);
    if (time->busy || brevity == WHOLE)
        append_times(&text, time, brevity);
    line_add(line, ROLE_NORMAL, text_string(&text));
    text_deinit(&text);
}

void line_add_summary(struct line *line, const struct explorer *explorer, int width)
{
    struct line summary = {0};
    for (enum brevity brevity = WHOLE; brevity <= WITHOUT_ELAPSED; brevity++) {
        line_clear(&summary);
        add_summary(&summary, explorer->browser.scene, brevity);
        if (summary.width <= width)
            break;
    }
    line_append(line, &summary);
    line_deinit(&summary);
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
    add_flags(&line, explorer);
    int room = row.width - 2 - (line.width ? MIN(line.width, row.width / 3) + 2 : 0);
    line_clear(&line);
    line_add_breadcrumbs(&line, explorer, row.width - 2);
    int beside_crumbs = room - (line.width ? line.width + 4 : 0);
    line_clear(&line);
    line_add_summary(&line, explorer, beside_crumbs);
    if (line.width > beside_crumbs) { /* they get a line of their own */
        line_clear(&line);
        line_add_summary(&line, explorer, room);
    }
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
