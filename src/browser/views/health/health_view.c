/* The Health view: every finding, with its objects and its remedy. Filters do not change it. */
#include "base/escape.h"
#include "browser/kit/browser.h"
#include "model/health/health_profile.h"

enum { MARGIN = 9, PRINT_WIDTH = 100, FEW_CULPRITS = 5 };

struct health_page {
    struct view view;
    struct health *health; /* NULL until it is known */
    bool shows_all_culprits;
    VEC(struct line) lines;
    int width; /* that the lines were wrapped for */
    struct list list;
};

struct health_query {
    struct health_page *page;
    const struct profile *profile;
    struct health *health;
};

static void clear_lines(struct health_page *page)
{
    vec_each (line, &page->lines)
        line_deinit(line);
    page->lines.count = 0;
    page->width = 0;
}

static struct line *new_line(struct health_page *page)
{
    return vec_push(&page->lines, (struct line){0});
}

/* Continues the last line with RAW, wrapped and indented to where it starts. */
static void add_wrapped(struct health_page *page, enum role role, const char *raw)
{
    struct text escaped = {0};
    text_append_escaped(&escaped, raw);
    int indent = vec_last(&page->lines)->width;
    for (size_t at = 0; at < escaped.length;) {
        struct line *line = at ? new_line(page) : vec_last(&page->lines);
        size_t length =
            wrap_length(escaped.bytes + at, escaped.length - at, MAX(page->width - indent - 1, 20));
        line_pad(line, indent);
        line_add_bytes(line, role, escaped.bytes + at, length);
        for (at += length; at < escaped.length && escaped.bytes[at] == ' ';)
            at++;
    }
    text_deinit(&escaped);
}

static void add_percent(struct line *line, enum role role, double percent)
{
    struct text share = {0};
    if (percent > 0)
        health_format_percent(percent, &share);
    line_add_right(line, role, text_string(&share), 5);
    line_add(line, ROLE_NORMAL, " ");
    text_deinit(&share);
}

static void add_culprits(struct health_page *page, const struct health_finding *finding)
{
    size_t shown = finding->culprit_count;
    if (!page->shows_all_culprits)
        shown = MIN(shown, FEW_CULPRITS);
    for (const struct health_culprit *culprit = finding->culprits;
         culprit < finding->culprits + shown; culprit++) {
        line_pad(new_line(page), MARGIN);
        add_percent(vec_last(&page->lines), ROLE_DIM, culprit->percent);
        int indent = vec_last(&page->lines)->width;
        add_wrapped(page, ROLE_OBJECT, culprit->name);
        if (*culprit->detail) {
            line_pad(new_line(page), indent);
            add_wrapped(page, ROLE_DIM, culprit->detail);
        }
    }
    if (shown < finding->culprit_count) {
        line_pad(new_line(page), MARGIN + 6);
        line_printf(vec_last(&page->lines), ROLE_DIM, "and %zu more (%s lists all)",
                    finding->culprit_count - shown,
                    browser_key(page->view.browser, "health", "all-objects"));
    }
}

static void add_finding(struct health_page *page, const struct health_finding *finding)
{
    bool warns = health_finding_warns(finding);
    new_line(page);
    struct line *first = new_line(page);
    line_add(first, ROLE_WARNING, warns ? " ⚠" : "");
    line_pad(first, MARGIN - 6);
    add_percent(first, warns ? ROLE_WARNING : ROLE_NORMAL, finding->percent);
    struct text problem = {0};
    health_finding_predicate(finding, &problem);
    add_wrapped(page, warns ? ROLE_STRONG : ROLE_NORMAL, text_string(&problem));
    text_deinit(&problem);
    add_culprits(page, finding);
    if (*finding->remedy) {
        line_pad(new_line(page), MARGIN);
        line_add(vec_last(&page->lines), ROLE_GOOD, " Fix: ");
        add_wrapped(page, ROLE_NORMAL, finding->remedy);
    }
}

static void lay_out(struct health_page *page, int width)
{
    if (page->width == width && page->lines.count)
        return;
    clear_lines(page);
    page->width = width;
    line_pad(new_line(page), 1);
    if (health_worst(page->health))
        add_wrapped(page, ROLE_WARNING, "Some of this recording cannot be trusted.");
    else if (page->health->findings.count)
        add_wrapped(page, ROLE_GOOD, "This recording is healthy: what follows is small, or usual.");
    else
        add_wrapped(page, ROLE_GOOD,
                    "This recording is healthy: every sample has a name, no stack was cut short, "
                    "and nothing was lost.");
    vec_each (finding, &page->health->findings)
        add_finding(page, finding);
}

static size_t count_lines(void *context)
{
    return ((struct health_page *)context)->lines.count;
}

static void format_line(void *context, size_t row, int width UNUSED, struct line *out)
{
    line_append(out, &((struct health_page *)context)->lines.items[row]);
}

static void run_query(void *data, struct job *job UNUSED)
{
    struct health_query *query = data;
    query->health = health_of_profile(query->profile);
}

static void finish_query(void *data)
{
    struct health_query *query = data;
    query->page->health = query->health;
    query->health = NULL;
}

static void destroy_query(void *data)
{
    health_destroy(((struct health_query *)data)->health);
    free(data);
}

static struct view *create(struct browser *browser UNUSED)
{
    static const struct list_class lines = {.count = count_lines, .format = format_line};
    struct health_page *page = NEW(struct health_page, 1);
    page->list = (struct list){.class = &lines, .context = page, .no_cursor = true};
    return &page->view;
}

static void destroy(struct view *view)
{
    struct health_page *page = (struct health_page *)view;
    clear_lines(page);
    vec_deinit(&page->lines);
    health_destroy(page->health);
    free(page);
}

static void migrate(struct view *view, struct succession *succession UNUSED)
{
    struct health_page *page = (struct health_page *)view;
    clear_lines(page);
    health_destroy(page->health);
    page->health = NULL;
}

static void refresh(struct view *view)
{
    static const struct task_class task = {run_query, finish_query, destroy_query};
    struct health_page *page = (struct health_page *)view;
    if (page->health || view_is_waiting(view))
        return;
    struct health_query *query = NEW(struct health_query, 1);
    *query = (struct health_query){page, view->browser->profile, NULL};
    view_query(view, &task, query);
}

static void draw(struct view *view, struct canvas canvas)
{
    struct health_page *page = (struct health_page *)view;
    if (!page->health)
        return;
    lay_out(page, canvas.width);
    list_draw(&page->list, canvas);
}

static void print(struct view *view, FILE *stream, struct job *job)
{
    struct health_page *page = (struct health_page *)view;
    if (!page->health)
        return;
    lay_out(page, PRINT_WIDTH);
    list_print(&page->list, stream, job);
}

static struct list *list(struct view *view)
{
    return &((struct health_page *)view)->list;
}

static void flag(struct view *view, struct line *out)
{
    const struct health *health = ((struct health_page *)view)->health;
    const struct health_finding *worst = health ? health_worst(health) : NULL;
    if (!worst)
        return;
    struct text badge = {0};
    health_finding_badge(worst, &badge);
    line_printf(out, ROLE_WARNING, "⚠ %s", text_string(&badge));
    text_deinit(&badge);
}

static void toggle_culprits(struct view *view, int value UNUSED)
{
    struct health_page *page = (struct health_page *)view;
    page->shows_all_culprits = !page->shows_all_culprits;
    clear_lines(page);
}

static bool has_many_culprits(struct view *view)
{
    const struct health *health = ((struct health_page *)view)->health;
    for (size_t i = 0; health && i < health->findings.count; i++)
        if (health->findings.items[i].culprit_count > FEW_CULPRITS)
            return true;
    return false;
}

static const struct action rows[] = {
    {"all-objects", "list all of a problem's objects, or the worst", toggle_culprits,
     .hint = "all objects", .is_useful = has_many_culprits},
    {0},
};

static const struct action_table actions = {"health", "Health", rows};

const struct view_class health_view = {
    .name = "health",
    .title = "Health",
    .actions = {&actions},
    VIEW_METHODS(create, destroy, refresh, migrate, draw),
    .list = list,
    .print = print,
    .flag = flag,
};
