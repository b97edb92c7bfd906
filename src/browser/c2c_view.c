/* The Cache lines view: contended lines, and for an opened line its sites, which unfold to their
 * callchains. */
#include "browser/format.h"
#include "model/contention.h"

#include <inttypes.h>

enum { WIDE = 110, NO_CHAIN = -1 };

struct site_row {
    const struct contention_site *site;
    int chain; /* or NO_CHAIN for the site itself */
};

struct contention_view {
    struct view view;
    struct contention_request request;
    bool request_changed;
    struct scene *shown;
    struct contention *contention;
    struct list lines, sites;
    const struct contended_line *open; /* or NULL */
    bool *unfolded;                    /* for each of its sites */
    VEC(struct site_row) rows;
};

static struct contention_view *own(struct view *view)
{
    return (struct contention_view *)view;
}

static const char *ranked_heading(const struct contention_view *view)
{
    static const char *const headings[RANKS] = {[RANK_ALL_HITM] = "HITM",
                                                [RANK_LOCAL_HITM] = "Lcl HITM",
                                                [RANK_REMOTE_HITM] = "Rmt HITM",
                                                [RANK_PEER] = "Peer"};
    return headings[view->contention->request.rank];
}

static void add_function(struct line *out, const struct profile *profile, frame_id frame, int width)
{
    line_add_function(out, profile, profile_frame(profile, frame)->function, width);
}

static void add_count(struct line *out, uint64_t count, int width)
{
    line_printf(out, count ? ROLE_NORMAL : ROLE_DIM, " %*" PRIu64, width, count);
}

static void add_share(struct line *out, uint64_t part, uint64_t whole)
{
    double percent = percent_of(part, whole);
    if (part)
        line_printf(out, heat_role(percent / 100), " %7.1f%%", percent);
    else
        line_printf(out, ROLE_DIM, " %8s", "-");
}

/* Adds RAW and pads it to WIDTH, after two spaces. In print nothing is cut. */
static void add_cell(struct line *out, enum role role, const char *raw, int width, int room)
{
    line_add(out, ROLE_NORMAL, "  ");
    int end = out->width + width;
    line_add_name(out, role, raw, room == LIST_PRINT_WIDTH ? room : width);
    line_pad(out, end);
}

/* The lines */

static size_t count_lines(void *context)
{
    const struct contention_view *view = context;
    return view->contention ? view->contention->lines.count : 0;
}

static int data_width(int width)
{
    return width < WIDE ? 14 : 28;
}

static void head_lines(void *context, int width, struct line *out)
{
    if (!count_lines(context))
        return;
    line_printf(out, ROLE_SORTED_HEADING, " %8s", ranked_heading(context));
    line_printf(out, ROLE_HEADING, " %6s", "Count");
    if (width >= WIDE)
        line_printf(out, ROLE_HEADING, " %6s %6s", "Cycles", "Loads");
    line_printf(out, ROLE_HEADING, " %6s %4s  %-18s  %-*s  %s", "Stores", "CPUs", "Cache line",
                data_width(width), "Data", "Function");
}

static void format_line(void *context, size_t row, int width, struct line *out)
{
    const struct contention *contention = ((struct contention_view *)context)->contention;
    const struct contended_line *line = &contention->lines.items[row];
    const struct access_counts *counts = &line->totals.counts;
    uint64_t ranked = contention_ranked(contention, counts);
    add_share(out, ranked, contention_ranked(contention, &contention->all));
    add_count(out, ranked, 6);
    if (width >= WIDE) {
        line_printf(out, ROLE_NORMAL, " %6.0f",
                    access_latency(counts, contention_rankings[contention->request.rank].classes));
        add_count(out, counts->samples[LOAD_ANY], 6);
    }
    add_count(out, counts->samples[STORE_ANY], 6);
    add_count(out, line->totals.cpus.count, 4);
    line_printf(out, ROLE_ADDRESS, "  0x%-16" PRIx64, line->address);
    const char *data = line->busiest->data_name;
    add_cell(out, data ? ROLE_SYMBOL : ROLE_OBJECT, data ?: line->object_name, data_width(width),
             width);
    line_add(out, ROLE_NORMAL, "  ");
    add_function(out, contention->profile, line->busiest->frame, MAX(width - out->width, 12));
}

/* The sites of the open line */

static size_t count_sites(void *context)
{
    return ((struct contention_view *)context)->rows.count;
}

static int cpus_width(int width)
{
    return width < WIDE ? 7 : 16;
}

static void head_sites(void *context, int width, struct line *out)
{
    const struct contention_view *view = context;
    line_printf(out, ROLE_HEADING, "  %6s %-6s %8s %8s %6s  %-*s  ", "Offset", "Access",
                ranked_heading(view), "Stores", "Cycles", cpus_width(width), "CPUs");
    if (view->contention->request.site_fields & (SITE_PID | SITE_TID))
        line_printf(out, ROLE_HEADING, "%-16s  ", "Thread");
    line_add(out, ROLE_HEADING, "Code");
}

static const char *access_word(const struct access_counts *counts)
{
    if (!counts->samples[STORE_ANY])
        return counts->samples[ACCESS_LOCKED] ? "locked" : "read";
    return counts->samples[LOAD_ANY] ? "both" : "write";
}

static void format_site(const struct contention_view *view, const struct contention_site *site,
                        int width, struct line *out)
{
    const struct contention *contention = view->contention;
    const struct access_counts *counts = &site->totals.counts;
    const struct access_counts *whole = &view->open->totals.counts;
    bool unfolded = view->unfolded[site - view->open->sites.items];
    line_add(out, ROLE_DIM, !site->chains.count ? "  " : unfolded ? "▾ " : "▸ ");
    line_printf(out, ROLE_ADDRESS, "%*s0x%02x", site->offset > 0xff ? 1 : 2, "", site->offset);
    line_printf(out, counts->samples[STORE_ANY] ? ROLE_STRONG : ROLE_NORMAL, " %-6s",
                access_word(counts));
    add_share(out, contention_ranked(contention, counts), contention_ranked(contention, whole));
    add_share(out, counts->samples[STORE_ANY], whole->samples[STORE_ANY]);
    add_count(out, access_latency(counts, LOADS_HITM | LOADS_PEER | ACCESS(LOAD_ANY)) + 0.5, 6);
    struct text text = {0};
    contention_list_cpus(&site->totals, NO_ID, &text);
    add_cell(out, ROLE_NORMAL, text_string(&text), cpus_width(width), width);
    if (contention->request.site_fields & (SITE_PID | SITE_TID)) {
        const struct context *context = &contention->profile->contexts[site->context];
        text_clear(&text);
        text_printf(&text, "%d:%s",
                    contention->request.site_fields & SITE_TID ? context->tid : context->pid,
                    profile_string(contention->profile, context->comm));
        add_cell(out, ROLE_NORMAL, text_string(&text), 16, width);
    }
    text_deinit(&text);
    line_add(out, ROLE_NORMAL, "  ");
    add_function(out, contention->profile, site->frame, MAX(width - out->width, 12));
    if (site->has_line)
        line_printf(out, ROLE_LOCATION, "  %s", site->source);
    if (site->data_name && width >= WIDE)
        line_printf(out, ROLE_COMMENT, "  %s", site->data_name);
    line_cut(out, width);
}

static void format_site_row(void *context, size_t index, int width, struct line *out)
{
    const struct contention_view *view = context;
    struct site_row row = view->rows.items[index];
    if (row.chain == NO_CHAIN) {
        format_site(view, row.site, width, out);
        return;
    }
    const struct site_chain *chain = &row.site->chains.items[row.chain];
    struct text label = {0};
    site_chain_label(view->contention->profile, chain, " ← ", &label);
    line_add(out, ROLE_DIM, chain == vec_last(&row.site->chains) ? "      └─" : "      ├─");
    line_printf(out, ROLE_NORMAL, " %5.1f%% %s",
                percent_of(chain->samples, row.site->totals.counts.samples[ACCESS_ANY]),
                text_string(&label));
    text_deinit(&label);
}

static const struct contention_site *site_under_cursor(const struct contention_view *view)
{
    if (view->open)
        return view->rows.items[view->sites.cursor].site;
    if (!view->contention || !view->contention->lines.count)
        return NULL;
    return view->contention->lines.items[view->lines.cursor].busiest;
}

static void select_site(void *context)
{
    struct contention_view *view = context;
    const struct contention_site *site = site_under_cursor(view);
    if (site && view_is_on_screen(&view->view))
        view->view.browser->selected = (struct selected){
            .function = profile_frame(view->contention->profile, site->frame)->function,
            .frame = site->frame,
            .context = site->context};
}

static const struct list_class line_list = {count_lines, format_line, head_lines, select_site};
static const struct list_class site_list = {count_sites, format_site_row, head_sites, select_site};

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
    select_site(view);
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
    view->sites = (struct list){.class = &site_list, .context = view};
    list_sites(view, view->open->busiest);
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
    bool was_open = view->open;
    uint64_t address =
        count_lines(view) ? view->contention->lines.items[view->lines.cursor].address : 0;
    close_line(view);
    contention_destroy(view->contention);
    scene_release(view->shown);
    view->contention = query->result;
    view->shown = scene_hold(query->scene);
    query->result = NULL;
    size_t row = 0;
    while (row < count_lines(view) && view->contention->lines.items[row].address != address)
        row++;
    list_jump(&view->lines, row < count_lines(view) ? row : 0);
    if (was_open && row < count_lines(view))
        open_line(view);
    select_site(view);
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
        select_site(view);
        return;
    }
    struct query *query = NEW(struct query, 1);
    *query = (struct query){view, scene_hold(scene), view->request, NULL};
    view->request_changed = false;
    view_query(base, &class, query);
}

/* Actions */

static void open_or_unfold(struct view *base, int value UNUSED)
{
    struct contention_view *view = own(base);
    const struct contention_site *site = site_under_cursor(view);
    if (site && !view->open) {
        open_line(view);
    } else if (site && site->chains.count) {
        view->unfolded[site - view->open->sites.items] ^= true;
        list_sites(view, site);
    } else if (site) {
        browser_say(base->browser, "No callchains: record with perf c2c record -- -g");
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
    enum contention_rank rank = view->request.rank;
    if (rank == RANK_BY_DATA && view->contention)
        rank = view->contention->request.rank;
    view->request.rank = rank + 1 < RANKS ? rank + 1 : RANK_ALL_HITM;
    ask_again(base);
}

static void split_by_thread(struct view *base, int value UNUSED)
{
    struct contention_request *request = &own(base)->request;
    request->site_fields = (request->site_fields ?: SITE_CODE) ^ SITE_TID;
    ask_again(base);
}

static void pair_lines(struct view *base, int value UNUSED)
{
    own(base)->request.double_lines ^= true;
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
                contention_ranked(contention, counts), ranked_heading(view),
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
    if (count_lines(view)) {
        list_draw(focused_list(base), canvas);
        return;
    }
    if (!profile_has_memory_samples(view->contention->profile)) {
        canvas_notice(canvas, "This recording has no memory samples. Record with: perf c2c record");
        return;
    }
    char *notice = xasprintf("No %s load was sampled, so no line is seen to be contended. Press %s "
                             "to rank by another kind of load, or record for longer.",
                             ranked_heading(view), browser_key(base->browser, "c2c", "rank-lines"));
    canvas_notice(canvas, notice);
    free(notice);
}

static void print(struct view *base, FILE *stream)
{
    if (!own(base)->contention)
        return;
    struct line line = {0};
    describe(own(base), &line);
    line_print(&line, stream);
    line_deinit(&line);
    list_print(focused_list(base), stream);
}

static bool back(struct view *base)
{
    bool was_open = own(base)->open;
    close_line(own(base));
    select_site(base);
    return was_open;
}

static bool exists(const struct browser *browser)
{
    return browser->request->contention || profile_has_memory_samples(browser->profile);
}

static struct view *create(struct browser *browser)
{
    struct contention_view *view = NEW(struct contention_view, 1);
    if (browser->request->contention)
        view->request = *browser->request->contention;
    view->lines = (struct list){.class = &line_list, .context = view};
    return &view->view;
}

static void destroy(struct view *base)
{
    struct contention_view *view = own(base);
    close_line(view);
    vec_deinit(&view->rows);
    contention_destroy(view->contention);
    scene_release(view->shown);
    free(view);
}

const struct view_class c2c_view = {
    .name = "c2c",
    .title = "Cache lines",
    .actions = {&actions, &function_actions},
    .exists = exists,
    .create = create,
    .destroy = destroy,
    .refresh = refresh,
    .draw = draw,
    .list = focused_list,
    .back = back,
    .print = print,
};
