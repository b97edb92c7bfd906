#include "browser/shell/wait_pane.h"

#include "browser/kit/format.h"
#include "browser/kit/states.h"
#include "browser/shell/view_list.h"
#include "browser/shell/wait_actions.h"
#include "model/time/chronicle.h"

enum {
    PANE_ROWS = 6,
    LOW_PANE_ROWS = 4,
    WIDE_SCREEN = 160,
    ROOMY_ROWS = 19,
    LEAST_ROWS = 12,
    LABEL_WIDTH = 13,
    INDENT = 2,
    WIDEST_NAME = 40
};

struct pane_query {
    struct wait_pane *pane;
    struct cursor_waits waits;
    unsigned holders;
};

static void query_release(void *data)
{
    struct pane_query *query = data;
    if (!query || --query->holders)
        return;
    cursor_waits_deinit(&query->waits);
    free(query);
}

static void run_query(void *data, struct job *job)
{
    struct cursor_waits *waits = &((struct pane_query *)data)->waits;
    wait_summary_init(&waits->summary, &waits->question, job);
}

static void finish_query(void *data)
{
    struct pane_query *query = data;
    query_release(query->pane->shown);
    query->pane->shown = query;
    query->holders++;
}

static bool same_items(const void *a, const void *b, size_t size)
{
    return !size || !memcmp(a, b, size);
}

static bool asks_the_same(const struct wait_question *a, const struct wait_question *b)
{
    const struct sample_match *x = &a->match, *y = &b->match;
    return a->selection == b->selection && a->function == b->function &&
           a->prefers_self == b->prefers_self && x->path_length == y->path_length &&
           x->key_count == y->key_count && x->from_root == y->from_root &&
           x->to_leaf == y->to_leaf &&
           same_items(x->path, y->path, x->path_length * sizeof *x->path) &&
           same_items(x->keys, y->keys, x->key_count * sizeof *x->keys) &&
           same_items(x->groups, y->groups, x->key_count * sizeof *x->groups);
}

static void ask(struct wait_pane *pane, struct browser *browser)
{
    static const struct task_class class = {run_query, finish_query, query_release};
    struct pane_query *query = NEW(struct pane_query, 1);
    query->pane = pane;
    query->holders = 1;
    cursor_waits_init(&query->waits, browser->view);
    if (pane->asked && asks_the_same(&query->waits.question, &pane->asked->waits.question)) {
        query_release(query);
        return;
    }
    query_release(pane->asked);
    pane->asked = query;
    query->holders++;
    task_start(browser->loop.queries, pane, &class, query);
}

void wait_pane_forget(struct wait_pane *pane)
{
    query_release(pane->asked);
    query_release(pane->shown);
    pane->asked = pane->shown = NULL;
}

void wait_pane_deinit(struct wait_pane *pane)
{
    wait_pane_forget(pane);
    grid_deinit(&pane->picture);
}

struct canvas wait_pane_place(const struct browser *browser, struct canvas *canvas)
{
    const struct view_class *class = browser->view->class;
    bool is_wanted = scene_event(browser->scene)->is_derived && !browser->scene->is_diff &&
                     (class == &report_view || class == &tree_view || class == &flame_view);
    int rows =
        canvas->height >= ROOMY_ROWS && canvas->width < WIDE_SCREEN ? PANE_ROWS : LOW_PANE_ROWS;
    return canvas_take_bottom(canvas, is_wanted && canvas->height >= LEAST_ROWS ? rows : 0);
}

/* Drawing */

/* Text that goes on in the next row. */
struct flow {
    struct canvas *canvas;
    int rows; /* that it may still take */
    struct line line;
};

static void flow_end_row(struct flow *flow)
{
    canvas_line(canvas_take_top(flow->canvas, 1), 0, 0, &flow->line);
    line_clear(&flow->line);
    flow->rows--;
}

/* False if the rows are full. */
static bool flow_add(struct flow *flow, const struct line *words)
{
    if (flow->line.width + words->width + 2 > flow->canvas->width) {
        if (flow->rows <= 1) {
            line_add(&flow->line, ROLE_DIM, " …");
            return false;
        }
        flow_end_row(flow);
        line_pad(&flow->line, INDENT);
    }
    line_append(&flow->line, words);
    return true;
}

/* All stacks start with these. */
static bool is_start_up(const struct profile *profile, function_id id)
{
    static const char *const names[] = {
        "_start",  "__libc_start_main", "__libc_start_call_main", "start_thread", "clone", "clone3",
        "__clone", "__clone3"};
    const char *name = function_name(profile_function(profile, id)) ?: "_start";
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (strcspn(name, "@") == strlen(names[i]) && !strncmp(name, names[i], strlen(names[i])))
            return true;
    return false;
}

/* A share is given wherever it has fallen by a tenth. An address names nothing, so those between
 * named functions are passed over. */
static void draw_stack(const struct profile *profile, const char *label, uint32_t comm,
                       const struct stack_step *steps, size_t count, uint64_t total,
                       struct flow flow)
{
    struct line words = {0};
    uint64_t told = 0;
    while (count > 1 && is_start_up(profile, steps[count - 1].function))
        count--;
    line_printf(&flow.line, ROLE_DIM, " %s", label);
    line_pad(&flow.line, LABEL_WIDTH - 1);
    for (size_t i = 0; i < count; i++, line_clear(&words)) {
        if (i && !function_name(profile_function(profile, steps[i].function)))
            continue;
        line_add(&words, ROLE_DIM, i ? " ← " : " ");
        if (!i || steps[i].time < told - told / 10)
            line_printf(&words, ROLE_STRONG, "%.0f%% ", percent_of(told = steps[i].time, total));
        line_add_function(&words, profile, steps[i].function,
                          MIN(WIDEST_NAME, flow.canvas->width / 2));
        if (!i && comm != NO_ID)
            line_printf(&words, ROLE_OBJECT, " in %s", profile_string(profile, comm));
        if (!flow_add(&flow, &words))
            break;
    }
    flow_end_row(&flow);
    line_deinit(&flow.line);
    line_deinit(&words);
}

static void format_states(const struct cursor_waits *waits, uint64_t total, int width,
                          struct line *out)
{
    const struct wait_summary *summary = &waits->summary;
    const struct profile *profile = waits->scene->profile;
    line_printf(out, ROLE_DIM, " %s", summary->is_of_self ? "self" : "in all");
    line_pad(out, LABEL_WIDTH);
    line_add_state_shares(out, summary->in);
    if (summary->call == NO_ID || summary->call_time < total / 10)
        return;
    line_printf(out, ROLE_DIM, "  %.0f%% in ", percent_of(summary->call_time, total));
    line_add_function(out, profile, summary->call, width - out->width);
    bool is_below = !summary->is_of_self && summary->waiter != NO_ID;
    vec_each (step, &summary->callers)
        is_below &= step->function != summary->waiter || waits->question.function == NO_ID;
    if (is_below && width - out->width > LABEL_WIDTH) {
        line_add(out, ROLE_DIM, " ← ");
        line_add_function(out, profile, summary->waiter, width - out->width);
    }
}

static void draw_summary(const struct cursor_waits *waits, struct canvas canvas)
{
    const struct wait_summary *summary = &waits->summary;
    const struct profile *profile = waits->scene->profile;
    uint64_t total = time_in_all_states(summary->in);
    size_t own = waits->question.function != NO_ID && summary->callers.count;
    struct line line = {0};
    if (total && !summary->is_of_wakers) {
        format_states(waits, total, canvas.width, &line);
        canvas_line(canvas_take_top(&canvas, 1), 0, 0, &line);
    }
    bool is_unexplained = !summary->others.count &&
                          summary->in[STATE_SLEEPING] + summary->in[STATE_DISK] > total / 10 &&
                          profile_waits(profile, 0)->has_event[WAIT_WAKERS];
    if (summary->callers.count > own)
        draw_stack(profile, own ? "called from" : "mostly in", NO_ID, summary->callers.items + own,
                   summary->callers.count - own, total,
                   (struct flow){&canvas,
                                 canvas.height -
                                     (summary->others.count ? canvas.height / 2 : is_unexplained)});
    if (summary->others.count)
        draw_stack(profile, summary->is_of_wakers ? "wakes" : "woken by", summary->others_comm,
                   summary->others.items, summary->others.count, total,
                   (struct flow){&canvas, canvas.height});
    if (is_unexplained)
        canvas_text(canvas, 1, 0, ROLE_DIM, "woken by    a timer, a device or another program");
    line_deinit(&line);
}

void wait_pane_draw(struct wait_pane *pane, struct browser *browser, struct canvas place)
{
    if (!place.height)
        return;
    if (!view_is_waiting(browser->view))
        ask(pane, browser);
    struct line legend = {0};
    line_pad(&legend, 1);
    line_add_legend(&legend);
    line_pad(&legend, legend.width + 1);
    canvas_rule(place, 0, NULL);
    canvas_line(canvas_take_top(&place, 1), 1, 0, &legend);
    line_deinit(&legend);
    if (pane->shown && pane->shown->waits.scene == browser->scene)
        draw_summary(&pane->shown->waits, grid_reset(&pane->picture, place.width, place.height));
    for (int y = 0; y < MIN(place.height, pane->picture.height); y++)
        for (int x = 0; place.width == pane->picture.width && x < place.width; x++)
            *grid_cell(place.grid, place.x + x, place.y + y) = *grid_cell(&pane->picture, x, y);
}
