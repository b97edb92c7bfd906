/* The Script view: samples in time order, and a pane about the chosen one. Only the rows on screen
 * are ever read and formatted. */
#include "browser/views/samples/script_view.h"

#include "browser/kit/format.h"
#include "browser/views/samples/script_queries.h"

enum { SIDE_BY_SIDE_WIDTH = 160, LEAST_SPLIT_HEIGHT = 8 };

static size_t count_samples(void *context)
{
    const struct script_view *script = context;
    return script->listing ? script->listing->list.count : 0;
}

static void load_row(struct script_view *script, size_t row)
{
    sample_cells_load(&script->cells, script->listing->list.samples[row]);
}

static void format_sample_row(void *context, size_t row, UNUSED int width, struct line *out)
{
    struct script_view *script = context;
    load_row(script, row);
    sample_columns_add_row(&script->columns, &script->cells,
                           script->has_search ? &script->search : NULL, out);
}

/* Measures every row that can be on screen with the cursor. */
static void format_heading(void *context, int width, struct line *out)
{
    struct script_view *script = context;
    size_t count = count_samples(script), cursor = script->samples.cursor;
    size_t reach = (size_t)script->height;
    for (size_t row = cursor - MIN(cursor, reach); row < MIN(cursor + reach, count); row++) {
        load_row(script, row);
        sample_columns_measure(&script->columns, &script->cells);
    }
    sample_columns_fit(&script->columns, width, out);
}

static void sample_moved(void *context)
{
    script_view_describe(context);
}

static const struct list_class sample_rows = {count_samples, format_sample_row, format_heading,
                                              sample_moved};

static size_t count_pane_rows(void *context)
{
    return ((struct script_view *)context)->pane.rows.count;
}

static void format_pane_row(void *context, size_t row, int width, struct line *out)
{
    struct script_view *script = context;
    sample_pane_format(&script->pane, script->view.browser->profile, row, width, out);
}

void script_view_select(struct script_view *script)
{
    struct browser *browser = script->view.browser;
    size_t row = script->pane_rows.cursor;
    frame_id frame = row < script->pane.rows.count ? script->pane.rows.items[row].frame : NO_ID;
    if (frame == NO_ID || !view_is_on_screen(&script->view))
        return;
    browser_select(browser, profile_frame(browser->profile, frame)->function);
    browser->selected.frame = frame;
    browser->selected.context = script->pane.context;
}

static void pane_moved(void *context)
{
    script_view_select(context);
}

static const struct list_class pane_rows = {count_pane_rows, format_pane_row, .moved = pane_moved};

void script_view_choose_fields(struct script_view *script)
{
    field_set usual = usual_fields(script->view.browser->profile, script->listing->series.event);
    script->columns = (struct sample_columns){.fields = (usual | script->added) & ~script->removed};
}

static struct view *create(UNUSED struct browser *browser)
{
    struct script_view *script = NEW(struct script_view, 1);
    script->samples = (struct list){&sample_rows, .context = script};
    script->pane_rows = (struct list){&pane_rows, .context = script};
    return &script->view;
}

static void destroy(struct view *view)
{
    struct script_view *script = script_view_of(view);
    listing_release(script->listing);
    listing_release(script->wanted);
    sample_pane_deinit(&script->pane);
    sample_cells_deinit(&script->cells);
    sample_formats_deinit(&script->formats);
    if (script->has_search)
        pattern_deinit(&script->search);
    free(script);
}

static void migrate(struct view *view, struct succession *succession)
{
    struct script_view *script = script_view_of(view);
    if (count_samples(script)) {
        script->resumed.time =
            succession->old->samples.time[script->listing->list.samples[script->samples.cursor]];
        script->resumed.origin = script->listing->origin.serial;
    }
    listing_release(script->listing);
    listing_release(script->wanted);
    script->listing = script->wanted = NULL;
    sample_pane_deinit(&script->pane);
    sample_cells_deinit(&script->cells);
    sample_formats_deinit(&script->formats);
    script->cells = (struct sample_cells){0};
    script->formats = (struct sample_formats){0};
}

static void refresh(struct view *view)
{
    script_view_list(script_view_of(view));
}

static void add_caption(const struct script_view *script, int width, struct line *out)
{
    struct sample_listing *listing = script->listing;
    struct text text = {0};
    text_append_char(&text, ' ');
    text_append_sample_count(&text, listing->list.count);
    if (listing->series.event == NO_ID)
        text_append(&text, " of all events");
    line_add(out, ROLE_STRONG, text_string(&text));
    if (listing->origin.description.length) {
        line_add(out, ROLE_NORMAL, " ");
        line_add_name(out, ROLE_BREADCRUMB, text_string(&listing->origin.description),
                      width - out->width);
    }
    text_deinit(&text);
}

static void draw_nothing(struct script_view *script, struct canvas canvas)
{
    struct browser *browser = script->view.browser;
    const struct sample_listing *listing = script->listing;
    if (!selection_total(listing->scene->selection, listing->series, true).samples) {
        draw_emptiness(browser, listing->scene, canvas);
        return;
    }
    char *notice =
        xasprintf("No sample under these filters fell there. Press %s to list the others.",
                  browser_key(browser, "script", "all-samples"));
    canvas_notice(canvas, notice);
    free(notice);
}

/* Takes the pane's room from CANVAS, and draws its borders. */
static struct canvas take_pane(const struct script_view *script, struct canvas *canvas)
{
    struct canvas pane;
    if (canvas->width >= SIDE_BY_SIDE_WIDTH) {
        int left = canvas->width * 3 / 5;
        canvas_fill(canvas_part(*canvas, left, 0, 1, canvas->height), ROLE_BORDER, "│");
        pane = canvas_part(*canvas, left + 1, 0, canvas->width - left - 1, canvas->height);
        canvas->width = left;
    } else {
        pane = canvas_take_bottom(canvas, canvas->height * (script->pane_focused ? 3 : 2) / 4);
    }
    struct text title = {0};
    text_append(&title, "Sample ");
    text_append_count(&title, script->samples.cursor + 1);
    canvas_rule(canvas_take_top(&pane, 1), 0, text_string(&title));
    text_deinit(&title);
    return pane;
}

static void draw(struct view *view, struct canvas canvas)
{
    struct script_view *script = script_view_of(view);
    script->pane_rows.area = (struct rect){0};
    if (!script->listing)
        return;
    bool has_pane = count_samples(script) && !script->pane_hidden &&
                    (canvas.height >= LEAST_SPLIT_HEIGHT || script->pane_focused);
    script->samples.unfocused = script->pane_focused;
    script->pane_rows.unfocused = !script->pane_focused;
    if (has_pane) {
        /* Unless it has the focus, the pane shows its start: the fields and the innermost frames.
         */
        struct list *rows = &script->pane_rows;
        struct canvas pane = take_pane(script, &canvas);
        rows->no_cursor = !script->pane_focused && rows->cursor >= (size_t)pane.height;
        rows->top = script->pane_focused ? rows->top : 0;
        list_draw(rows, pane);
    }
    struct line caption = {0};
    add_caption(script, canvas.width, &caption);
    canvas_line(canvas_take_top(&canvas, canvas.height > 2), 0, 0, &caption);
    line_deinit(&caption);
    script->height = canvas.height;
    if (count_samples(script))
        list_draw(&script->samples, canvas);
    else
        draw_nothing(script, canvas);
}

static struct list *focused_list(struct view *view)
{
    struct script_view *script = script_view_of(view);
    return script->pane_focused ? &script->pane_rows : &script->samples;
}

/* The mouse moves the focus to where it is; the list there then gets the event. */
static bool follow_mouse(struct view *view, struct mouse mouse)
{
    struct script_view *script = script_view_of(view);
    bool in_pane = rect_holds(script->pane_rows.area, mouse.x, mouse.y);
    if (in_pane == script->pane_focused || mouse.action != MOUSE_PRESS)
        return false;
    script->pane_focused = in_pane;
    script->pane_rows.no_cursor = false;
    list_mouse(focused_list(view), mouse);
    return true;
}

static bool back(struct view *view)
{
    struct script_view *script = script_view_of(view);
    if (script->pane_focused) {
        script->pane_focused = false;
        return true;
    }
    if (!script->has_search)
        return false;
    pattern_deinit(&script->search);
    script->has_search = false;
    return true;
}

static void print_pane(struct script_view *script, FILE *stream)
{
    for (size_t row = 0; row < script->pane.rows.count; row++) {
        if (script->pane.rows.items[row].has_values)
            continue;
        struct line line = {0};
        format_pane_row(script, row, LIST_PRINT_WIDTH, &line);
        line_print(&line, stream);
        line_deinit(&line);
    }
}

static void print(struct view *view, FILE *stream, struct job *job)
{
    struct script_view *script = script_view_of(view);
    if (!script->listing)
        return;
    struct line caption = {0};
    add_caption(script, LIST_PRINT_WIDTH, &caption);
    line_print(&caption, stream);
    line_deinit(&caption);
    list_print(&script->samples, stream, job);
    if (!script->pane_hidden) {
        fprintf(stream, "\n Sample %zu\n", script->samples.cursor + 1);
        print_pane(script, stream);
    }
}

/* The cursor selects a sample's own function, but the list stays that of another. */
static function_id subject(struct view *view)
{
    const struct sample_origin *origin = &view->browser->samples;
    return origin->path.count ? *vec_last(&origin->path) : view->browser->selected.function;
}

const struct view_class script_view = {
    .name = "script",
    .title = "Script",
    .actions = {&script_actions},
    .function_keys = FUNCTION_KEYS_LAST,
    VIEW_METHODS(create, destroy, refresh, migrate, draw),
    .list = focused_list,
    .mouse = follow_mouse,
    .back = back,
    .print = print,
    .subject = subject,
};
