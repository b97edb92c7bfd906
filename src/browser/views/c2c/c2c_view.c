/* The Cache lines view: contended lines, and for an opened line its sites, which unfold to their
 * callchains. */
#include "browser/views/c2c/c2c_rows.h"

#include <inttypes.h>

static struct contention_view *own(struct view *view)
{
    return (struct contention_view *)view;
}

static void list_sites(struct contention_view *view, const struct contention_site *selected)
{
    view->rows.count = 0;
    size_t cursor = 0;
    vec_each (site, &view->open->sites) {
        cursor = site == selected ? view->rows.count : cursor;
        int chains = view->unfolded[site - view->open->sites.items] ? (int)site->chains.count : 0;
        for (int chain = NO_CHAIN; chain < chains; chain++)
            vec_push(&view->rows, (struct site_row){site, chain});
    }
    list_jump(&view->sites, cursor);
    c2c_select_site(view);
}

static void close_line(struct contention_view *view)
{
    free(view->unfolded);
    view->unfolded = NULL;
    view->open = NULL;
    view->rows.count = 0;
}

static void open_line(struct contention_view *view)
{
    view->open = &view->contention->lines.items[view->lines.cursor];
    view->unfolded = NEW(bool, view->open->sites.count);
    view->sites = (struct list){.class = &c2c_site_list, .context = view};
    list_sites(view, view->open->busiest);
}

static void drop_answer(struct contention_view *view)
{
    if (!view->contention)
        return;
    view->was_open = view->open;
    view->last_address =
        c2c_count_lines(view) ? view->contention->lines.items[view->lines.cursor].address : 0;
    close_line(view);
    contention_destroy(view->contention);
    scene_release(view->shown);
    view->contention = NULL;
    view->shown = NULL;
}

/* The query */

struct query {
    struct contention_view *view;
    struct scene *scene;
    struct contention_request request;
    struct contention *result;
};

static void run_query(void *data, struct job *job)
{
    struct query *query = data;
    query->result = contention_create(query->scene->selection, &query->request, job);
}

static void finish_query(void *data)
{
    struct query *query = data;
    struct contention_view *view = query->view;
    if (!query->result)
        return;
    drop_answer(view);
    view->contention = query->result;
    view->shown = scene_hold(query->scene);
    query->result = NULL;
    size_t row = 0;
    while (row < c2c_count_lines(view) &&
           view->contention->lines.items[row].address != view->last_address)
        row++;
    list_jump(&view->lines, row < c2c_count_lines(view) ? row : 0);
    if (view->was_open && row < c2c_count_lines(view))
        open_line(view);
    c2c_select_site(view);
}

static void destroy_query(void *data)
{
    struct query *query = data;
    contention_destroy(query->result);
    scene_release(query->scene);
    free(query);
}

static void refresh(struct view *base)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    struct contention_view *view = own(base);
    struct scene *scene = base->browser->scene;
    if (view->shown == scene && !view->request_changed) {
        c2c_select_site(view);
        return;
    }
    struct query *query = NEW(struct query, 1);
    *query = (struct query){view, scene_hold(scene), base->browser->question.contention, NULL};
    view->request_changed = false;
    view_query(base, &class, query);
}

/* Actions */

static void open_or_unfold(struct view *base, int value UNUSED)
{
    struct contention_view *view = own(base);
    const struct contention_site *site = c2c_site_under_cursor(view);
    if (site && !view->open) {
        open_line(view);
    } else if (site && site->chains.count) {
        view->unfolded[site - view->open->sites.items] ^= true;
        list_sites(view, site);
    } else if (site) {
        browser_say(base->browser, "No callchains: record with perf c2c record -- -g COMMAND");
    }
}

static void ask_again(struct view *base)
{
    own(base)->request_changed = true;
    refresh(base);
}

static void next_ranking(struct view *base, int value UNUSED)
{
    struct contention_view *view = own(base);
    enum contention_rank rank = base->browser->question.contention.rank;
    if (rank == RANK_BY_DATA && view->contention)
        rank = view->contention->request.rank;
    base->browser->question.contention.rank = rank + 1 < RANKS ? rank + 1 : RANK_ALL_HITM;
    ask_again(base);
}

static void split_by_thread(struct view *base, int value UNUSED)
{
    struct contention_request *request = &base->browser->question.contention;
    request->site_fields = (request->site_fields ?: SITE_CODE) ^ SITE_TID;
    ask_again(base);
}

static void pair_lines(struct view *base, int value UNUSED)
{
    base->browser->question.contention.double_lines ^= true;
    ask_again(base);
}

static bool has_open_line(struct view *base)
{
    return own(base)->open;
}

static const struct action_table actions = {
    "c2c", "Cache lines",
    (const struct action[]){
        {"open-line", "open a line, or unfold a row's callchains", open_or_unfold, 0, "open", 0,
         NULL},
        {"rank-lines", "rank by all, local, remote HITM or peer hits", next_ranking, 0, "rank", 3,
         NULL},
        {"split-threads", "one row for each thread, or merge them", split_by_thread, 0, "threads",
         3, has_open_line},
        {"pair-lines", "treat adjacent lines as one, or not", pair_lines, 0, NULL, 0, NULL},
        {0},
    }};

/* The view */

static void describe(const struct contention_view *view, struct line *out)
{
    const struct contention *contention = view->contention;
    const struct access_counts *counts = view->open ? &view->open->totals.counts : &contention->all;
    if (view->open)
        line_printf(out, ROLE_STRONG, " Line 0x%" PRIx64 " in %s", view->open->address,
                    view->open->busiest->data_name ?: view->open->object_name);
    else
        line_printf(out, ROLE_STRONG, " %zu contended line%s of %u bytes", contention->lines.count,
                    contention->lines.count == 1 ? "" : "s", contention->line_size);
    line_printf(out, ROLE_NORMAL, "  %" PRIu64 " %s in %u loads, %u stores",
                contention_ranked(contention, counts), c2c_ranked_heading(view),
                counts->samples[LOAD_ANY], counts->samples[STORE_ANY]);
}

static struct list *focused_list(struct view *base)
{
    return own(base)->open ? &own(base)->sites : &own(base)->lines;
}

static void draw(struct view *base, struct canvas canvas)
{
    struct contention_view *view = own(base);
    if (!view->contention)
        return;
    struct line line = {0};
    describe(view, &line);
    canvas_line(canvas_take_top(&canvas, 1), 0, 0, &line);
    line_deinit(&line);
    if (c2c_count_lines(view)) {
        list_draw(focused_list(base), canvas);
        return;
    }
    if (!profile_has_memory_samples(view->contention->profile)) {
        canvas_notice(canvas,
                      "This recording has no memory samples. Record with: perf c2c record COMMAND");
        return;
    }
    char *notice =
        xasprintf("No %s load was sampled, so no line is seen to be contended. Press %s "
                  "to rank by another kind of load, or record for longer.",
                  c2c_ranked_heading(view), browser_key(base->browser, "c2c", "rank-lines"));
    canvas_notice(canvas, notice);
    free(notice);
}

static void print(struct view *base, FILE *stream, struct job *job)
{
    if (!own(base)->contention)
        return;
    struct line line = {0};
    describe(own(base), &line);
    line_print(&line, stream);
    line_deinit(&line);
    list_print(focused_list(base), stream, job);
}

static bool back(struct view *base)
{
    bool was_open = own(base)->open;
    close_line(own(base));
    c2c_select_site(base);
    return was_open;
}

static bool exists(const struct browser *browser)
{
    /* The command `c2c` gets its view in any case, to say what is missing. */
    const struct explore_request *request = browser->request;
    return (request->view && !strcmp(request->view->name, "c2c") && !request->question->view) ||
           profile_has_memory_samples(browser->profile);
}

static struct view *create(struct browser *browser UNUSED)
{
    struct contention_view *view = NEW(struct contention_view, 1);
    view->lines = (struct list){.class = &c2c_line_list, .context = view};
    return &view->view;
}

static void destroy(struct view *base)
{
    struct contention_view *view = own(base);
    drop_answer(view);
    vec_deinit(&view->rows);
    free(view);
}

static void migrate(struct view *base, struct succession *succession UNUSED)
{
    drop_answer(own(base));
}

const struct view_class c2c_view = {
    .name = "c2c",
    .title = "Cache lines",
    .actions = {&actions},
    .function_keys = FUNCTION_KEYS_LAST,
    .exists = exists,
    VIEW_METHODS(create, destroy, refresh, migrate, draw),
    .list = focused_list,
    .back = back,
    .print = print,
};
