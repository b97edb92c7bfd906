/* The calls of a hardware trace in the order they ran, with their durations. The list holds only a
 * window of rows around the cursor, which slides as the cursor nears an end of it. */
#include "browser/kit/browser.h"
#include "browser/views/calltrace/call_search.h"
#include "browser/views/calltrace/call_trace_rows.h"
#include "model/functions/functions.h"
#include "trace/trace.h"

enum { MIN_MARGIN = 8, MAX_WINDOW_ROWS = 4096, MAX_PRINTED_ROWS = 1000000 };

struct call_trace {
    struct view view;
    struct call_outline outline;
    struct call_layout layout;
    struct list list;
    VEC(struct call_row) window;
    bool reaches_start, reaches_end;

    struct scene *scene;
    function_id followed; /* the selected function, when the cursor last matched it */
    uint8_t *shown_threads;
    char *pattern; /* of the last search, or NULL */
};

struct search_query {
    struct call_search search;
    struct call_trace *trace;
    bool is_asked_for; /* and not just following the selection */
};

static struct call_trace *call_trace_of(struct view *view)
{
    return (struct call_trace *)view;
}

static struct call_row *cursor_row(struct call_trace *trace)
{
    return trace->list.cursor < trace->window.count ? &trace->window.items[trace->list.cursor]
                                                    : NULL;
}

static void extend_backwards(struct call_trace *trace, size_t wanted)
{
    __typeof__(trace->window) earlier = {0};
    struct call_row row = trace->window.items[0];
    while (earlier.count < wanted && !trace->reaches_start) {
        trace->reaches_start = !call_outline_previous(&trace->outline, &row, &row);
        if (!trace->reaches_start)
            vec_push(&earlier, row);
    }
    vec_reserve(&trace->window, earlier.count);
    struct call_row *rows = trace->window.items;
    memmove(rows + earlier.count, rows, trace->window.count * sizeof *rows);
    for (size_t i = 0; i < earlier.count; i++)
        rows[i] = earlier.items[earlier.count - 1 - i];
    trace->window.count += earlier.count;
    trace->list.cursor += earlier.count;
    trace->list.top += earlier.count;
    vec_deinit(&earlier);
}

/* Keeps only the cursor's row, at the height on the screen where it is. */
static void restart_window(struct call_trace *trace, struct call_row row)
{
    size_t height = trace->list.cursor - MIN(trace->list.cursor, trace->list.top);
    trace->window.count = trace->list.cursor = trace->list.top = 0;
    trace->reaches_start = trace->reaches_end = false;
    vec_push(&trace->window, row);
    extend_backwards(trace, height);
    trace->list.top = 0;
}

/* Sees to it that the cursor can move by PAGE rows either way, with the screen still full. */
static void fill_window(struct call_trace *trace, size_t page)
{
    if (!cursor_row(trace))
        return;
    if (trace->window.count > MAX_WINDOW_ROWS + 4 * page)
        restart_window(trace, *cursor_row(trace));
    size_t margin = MAX(page, MIN_MARGIN), top = MIN(trace->list.top, trace->list.cursor);
    if (top < margin)
        extend_backwards(trace, margin - top);
    size_t wanted = MAX(trace->list.top + page, trace->list.cursor + 1) + margin;
    for (struct call_row row; trace->window.count < wanted && !trace->reaches_end;) {
        trace->reaches_end = !call_outline_next(&trace->outline, vec_last(&trace->window), &row);
        if (!trace->reaches_end)
            vec_push(&trace->window, row);
    }
}

static void on_moved(void *context)
{
    struct call_trace *trace = context;
    struct browser *browser = trace->view.browser;
    fill_window(trace, (size_t)trace->list.area.height);
    const struct call_row *row = cursor_row(trace);
    if (!row || row->kind != ROW_CALL || !view_is_on_screen(&trace->view))
        return;
    struct location location = call_row_locate(trace->outline.index, row);
    frame_id frame = profile_frame_at(browser->profile, location.object, location.offset,
                                      trace_cpumode(row->address));
    trace->followed = profile_frame(browser->profile, frame)->function;
    browser_select(browser, trace->followed);
}

static void go_to(struct call_trace *trace, struct call_row row)
{
    restart_window(trace, row);
    on_moved(trace);
}

static void go_to_end(struct call_trace *trace, bool last)
{
    struct call_row row;
    trace->window.count = trace->list.cursor = trace->list.top = 0;
    if (last ? call_outline_previous(&trace->outline, NULL, &row)
             : call_outline_next(&trace->outline, NULL, &row))
        restart_window(trace, row);
}

static size_t count_rows(void *context)
{
    return ((struct call_trace *)context)->window.count;
}

static void format_heading(void *context, int width, struct line *out)
{
    struct call_trace *trace = context;
    call_trace_heading(&trace->layout, cursor_row(trace) ? cursor_row(trace)->depth : 0, width,
                       out);
}

static void format_row(void *context, size_t row, int width, struct line *out)
{
    struct call_trace *trace = context;
    call_trace_row(&trace->layout, &trace->window.items[row], width, out);
}

static void run_search(void *data, struct job *job)
{
    call_search_run(&((struct search_query *)data)->search, job);
}

static void finish_search(void *data)
{
    struct search_query *query = data;
    struct call_search *search = &query->search;
    struct call_trace *trace = query->trace;
    free(trace->shown_threads);
    trace->outline.shown_threads = trace->shown_threads = search->shown_threads;
    search->shown_threads = NULL;
    const struct call_row *row = cursor_row(trace);
    if (search->found) {
        call_outline_reveal(&trace->outline, &search->row);
        trace->list.cursor = trace->list.top + (size_t)MAX(trace->list.area.height / 2, MIN_MARGIN);
        go_to(trace, search->row);
    } else if (row && (!trace->shown_threads || trace->shown_threads[row->thread])) {
        restart_window(trace, *row);
    } else {
        go_to_end(trace, false);
    }
    if (!search->found && query->is_asked_for)
        browser_say(trace->view.browser, "The trace has no such call");
}

static void destroy_search(void *data)
{
    struct search_query *query = data;
    scene_release(query->search.scene);
    free(query->search.pattern);
    free(query->search.shown_threads);
    free(query);
}

static void start_search(struct call_trace *trace, const char *pattern, bool is_asked_for)
{
    static const struct task_class class = {run_search, finish_search, destroy_search};
    struct browser *browser = trace->view.browser;
    const struct call_row *row = cursor_row(trace);
    struct search_query *query = NEW(struct search_query, 1);
    *query = (struct search_query){
        .search = {.index = trace->outline.index,
                   .scene = scene_hold(browser->scene),
                   .function = pattern ? NO_ID : browser->selected.function,
                   .pattern = pattern ? xstrdup(pattern) : NULL,
                   .thread = row ? row->thread : 0,
                   .position = row && row->kind != ROW_THREAD ? row->position + is_asked_for : 0},
        .trace = trace,
        .is_asked_for = is_asked_for,
    };
    view_query(&trace->view, &class, query);
}

static bool accept_pattern(void *context, const char *text, struct error *error UNUSED)
{
    struct call_trace *trace = context;
    free(trace->pattern);
    trace->pattern = *text ? xstrdup(text) : NULL;
    if (trace->pattern)
        start_search(trace, trace->pattern, true);
    return true;
}

static void ask_pattern(struct view *view, int value UNUSED)
{
    browser_prompt(view->browser, &(struct prompt_request){.label = "Find a call: ",
                                                           .placeholder = "a name or regex",
                                                           .accept = accept_pattern,
                                                           .context = view});
}

static void find_next(struct view *view, int by_pattern)
{
    start_search(call_trace_of(view), by_pattern ? call_trace_of(view)->pattern : NULL, true);
}

static void set_open(struct call_trace *trace, bool open)
{
    call_outline_set_open(&trace->outline, cursor_row(trace), open);
    trace->window.count = trace->list.cursor + 1;
    trace->reaches_end = false;
}

static void toggle(struct view *view, int value UNUSED)
{
    struct call_trace *trace = call_trace_of(view);
    if (cursor_row(trace))
        set_open(trace, !call_outline_is_open(&trace->outline, cursor_row(trace)));
}

/* Where there is nothing to fold, it goes to the caller. */
static void fold(struct view *view, int value UNUSED)
{
    struct call_trace *trace = call_trace_of(view);
    const struct call_row *row = cursor_row(trace);
    if (!row || (row->kind == ROW_THREAD && !call_outline_is_open(&trace->outline, row)))
        return;
    if (call_outline_is_open(&trace->outline, row)) {
        set_open(trace, false);
        return;
    }
    struct call_row parent = call_reader_parent(trace->outline.reader, row);
    while (trace->list.cursor > trace->list.top && cursor_row(trace)->depth > parent.depth)
        trace->list.cursor--;
    go_to(trace, parent);
}

static void fold_by_rule(struct view *view, int rule)
{
    struct call_trace *trace = call_trace_of(view);
    call_outline_set_rule(&trace->outline, rule);
    if (cursor_row(trace))
        go_to(trace, call_outline_stand_in(&trace->outline, cursor_row(trace)));
}

static bool move(struct view *view, enum movement movement)
{
    struct call_trace *trace = call_trace_of(view);
    fill_window(trace, (size_t)trace->list.area.height);
    if (movement == MOVE_FIRST || movement == MOVE_LAST) {
        go_to_end(trace, movement == MOVE_LAST);
        on_moved(trace);
    } else if (movement == MOVE_LEFT) {
        fold(view, 0);
    } else if (movement == MOVE_RIGHT && cursor_row(trace)) {
        set_open(trace, true);
    } else {
        return false;
    }
    return true;
}

static const struct call_index *index_of(const struct browser *browser)
{
    return browser->profile->input_count == 1 ? trace_calls(browser->profile->inputs[0]) : NULL;
}

static bool exists(const struct browser *browser)
{
    return index_of(browser);
}

static struct view *create(struct browser *browser)
{
    static const struct list_class rows = {count_rows, format_row, format_heading, on_moved};
    struct call_trace *trace = NEW(struct call_trace, 1);
    trace->outline.index = index_of(browser);
    trace->outline.reader = call_reader_create(trace->outline.index);
    trace->layout =
        (struct call_layout){&trace->outline, .start_time = browser->profile->first_time};
    if (!trace->layout.start_time)
        trace->layout.start_time = call_row_of_thread(trace->outline.index, 0).time;
    trace->list = (struct list){.class = &rows, .context = trace};
    return &trace->view;
}

static void destroy(struct view *view)
{
    struct call_trace *trace = call_trace_of(view);
    call_outline_deinit(&trace->outline);
    vec_deinit(&trace->window);
    scene_release(trace->scene);
    free(trace->shown_threads);
    free(trace->pattern);
    free(trace);
}

static void refresh(struct view *view)
{
    struct call_trace *trace = call_trace_of(view);
    struct browser *browser = view->browser;
    if (trace->scene == browser->scene && trace->followed == browser->selected.function)
        return;
    if (!trace->scene)
        go_to_end(trace, false);
    scene_release(trace->scene);
    trace->scene = scene_hold(browser->scene);
    trace->followed = browser->selected.function;
    start_search(trace, NULL, false);
}

static void draw_lack_of_threads(struct browser *browser, struct canvas canvas)
{
    char *notice = xasprintf("No traced thread passes the filters. %s undoes the last one.",
                             browser_key(browser, "global", "undo"));
    canvas_notice(canvas, notice);
    free(notice);
}

static void draw(struct view *view, struct canvas canvas)
{
    struct call_trace *trace = call_trace_of(view);
    fill_window(trace, (size_t)canvas.height);
    if (trace->window.count)
        list_draw(&trace->list, canvas);
    else if (trace->shown_threads)
        draw_lack_of_threads(view->browser, canvas);
    else
        canvas_notice(canvas, "The trace holds no calls.");
}

static struct list *list(struct view *view)
{
    return &call_trace_of(view)->list;
}

static void print(struct view *view, FILE *stream, struct job *job)
{
    struct call_trace *trace = call_trace_of(view);
    struct call_layout layout = trace->layout;
    struct line line = {0};
    struct call_row row;
    call_trace_heading(&layout, 0, LIST_PRINT_WIDTH, &line);
    line_print(&line, stream);
    bool more = call_outline_next(&trace->outline, NULL, &row);
    for (size_t count = 0;
         more && count < MAX_PRINTED_ROWS && !ferror(stream) && !job_cancelled(job); count++) {
        line_clear(&line);
        call_trace_row(&layout, &row, LIST_PRINT_WIDTH, &line);
        line_print(&line, stream);
        struct call_row printed = row;
        more = call_outline_next(&trace->outline, &printed, &row);
    }
    if (more)
        fprintf(stream, "Cut at %d rows; `perfdrill script --call-trace` prints all.\n",
                MAX_PRINTED_ROWS);
    line_deinit(&line);
}

static const struct action actions[] = {
    {"toggle", "unfold or fold the call", toggle, .hint = "unfold"},
    {"fold", "fold the call, or go to its caller", .run = fold},
    {"unfold-all", "unfold every call", fold_by_rule, FOLD_NONE, .hint = "unfold all",
     .hint_rank = 2},
    {"fold-all", "fold every call", fold_by_rule, .value = FOLD_ALL},
    {"long-calls", "unfold just the calls that take most of the time", fold_by_rule,
     .value = FOLD_ALL_BUT_LONG},
    {"search", "find the next call by name: a smart-case regex", ask_pattern, .hint = "find"},
    {"next-match", "find the next call that matches", find_next, .value = true},
    {"next-call", "go to the next call of this function", find_next, false, .hint = "next call",
     .hint_rank = 1},
    {0},
};

static const struct action_table call_trace_actions = {"call-trace", "Call trace", actions};

const struct view_class call_trace_view = {
    .name = "call-trace",
    .title = "Script",
    .actions = {&call_trace_actions},
    .function_keys = FUNCTION_KEYS_LAST,
    .exists = exists,
    .create = create,
    .destroy = destroy,
    .refresh = refresh,
    .draw = draw,
    .list = list,
    .move = move,
    .print = print,
};
