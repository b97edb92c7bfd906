/* The Flame view: every callchain as nested boxes, each as wide as its cost. */
#include "browser/views/stacks/flame_picture.h"

enum { STATUS_ROWS = 2, LEAST_PREPARED_WIDTH = 240, PRINTED_WIDTH = 200, WHEEL_ROWS = 3 };

/* The functions from a chain up to the root; it finds the chain again in another tree. */
typedef VEC(function_id) chain_path;

struct flame_answer {
    struct flame_view *view;
    struct scene *scene;
    enum call_direction direction;
    chain_path zoom_path;
    int prepared_width;
    bool is_shown;
    struct flame_picture picture;
};

struct flame_view {
    struct view view;
    struct flame_answer *answer;
    const struct chain *cursor;
    VEC(uint32_t) zoom_depths; /* of the zooms before the present one */
    /* While there is no answer: as the last one had them. */
    enum call_direction direction;
    chain_path zoom_path, cursor_path;
    uint32_t top;
    struct rect area;
};

static chain_path path_to(const struct chain *chain)
{
    chain_path path = {0};
    for (; chain && chain->parent; chain = chain->parent)
        vec_push(&path, chain->function);
    return path;
}

static chain_path path_copy(const chain_path *path)
{
    chain_path copy = {0};
    vec_each (function, path)
        vec_push(&copy, *function);
    return copy;
}

/* As far along PATH as the chains go. */
static struct chain *follow(struct chains *chains, const chain_path *path)
{
    struct chain *chain = &chains->root;
    for (size_t step = path->count; step-- > 0;) {
        chain_load(chains, chain);
        uint32_t i = 0;
        while (i < chain->child_count && chain->children[i].function != path->items[step])
            i++;
        if (i == chain->child_count)
            break;
        chain = &chain->children[i];
    }
    return chain;
}

static void answer_destroy(struct flame_answer *answer)
{
    if (!answer)
        return;
    chains_deinit(&answer->picture.chains);
    function_search_deinit(&answer->picture.search);
    vec_deinit(&answer->picture.layout.boxes);
    vec_deinit(&answer->zoom_path);
    scene_release(answer->scene);
    free(answer);
}

static void run_query(void *data, struct job *job)
{
    struct flame_answer *answer = data;
    struct flame_picture *picture = &answer->picture;
    if (!chains_init_of_scene(&picture->chains, answer->scene, NO_ID, answer->direction, "", job))
        return;
    job_begin_stage(job, "Drawing", 0);
    picture->zoom = follow(&picture->chains, &answer->zoom_path);
    flame_prepare(&picture->chains, picture->zoom, answer->prepared_width, job);
    for (int side = !answer->scene->is_diff; flame_is_searched(picture) && side < DIFF_SIDES;
         side++)
        picture->matched[side] = function_search_cost(
            &picture->search, scene_forest(answer->scene, side == DIFF_OLD, job));
}

static void put_cursor(struct flame_view *view, const struct chain *chain)
{
    view->cursor = chain;
    browser_select(view->view.browser, chain->function);
}

/* The widest box of the selected function, unless the cursor is on one. */
static void seek_selected(struct flame_view *view)
{
    function_id selected = view->view.browser->selected.function;
    const struct flame_box *widest = NULL;
    vec_each (box, &view->answer->picture.layout.boxes)
        if (box->chain->function == selected && (!widest || box->width > widest->width))
            widest = box;
    if (widest && view->cursor->function != selected)
        view->cursor = widest->chain;
}

static void finish_query(void *data)
{
    struct flame_answer *answer = data;
    struct flame_view *view = answer->view;
    struct flame_picture *picture = &answer->picture;
    function_id selected = view->view.browser->selected.function;
    chain_path path = view->answer ? path_to(view->cursor) : path_copy(&view->cursor_path);
    bool was_on_selected = path.count ? *path.items == selected : view->cursor && selected == NO_ID;
    if (view->direction != answer->direction)
        path.count = 0;
    view->direction = answer->direction;
    flame_lay_out(&picture->layout, picture->zoom, view->area.width ?: answer->prepared_width);
    view->cursor = follow(&picture->chains, &path);
    vec_deinit(&path);
    answer_destroy(view->answer);
    view->answer = answer;
    answer->is_shown = true;
    seek_selected(view);
    if (view->cursor->function == selected || !view_is_on_screen(&view->view))
        return;
    if (was_on_selected)
        put_cursor(view, view->cursor);
    else if (selected != NO_ID && picture->chains.root.child_count)
        browser_say(view->view.browser, "The selected function has no box that is wide enough");
}

static void destroy_query(void *answer)
{
    if (!((struct flame_answer *)answer)->is_shown)
        answer_destroy(answer);
}

static void ask(struct flame_view *view, const struct chain *zoom)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    struct browser *browser = view->view.browser;
    struct flame_answer *answer = NEW(struct flame_answer, 1);
    *answer = (struct flame_answer){
        .view = view,
        .scene = scene_hold(browser->scene),
        .direction = browser->question.bottom_up ? TOWARD_CALLERS : TOWARD_CALLEES,
        .prepared_width = MAX(view->area.width, LEAST_PREPARED_WIDTH),
        .picture.yardstick = yardstick_of(browser, browser->scene),
    };
    if (view->direction == answer->direction)
        answer->zoom_path = view->answer ? path_to(zoom) : path_copy(&view->zoom_path);
    else
        view->zoom_depths.count = 0;
    function_search_init(&answer->picture.search, browser->profile, browser_search(browser));
    view_query(&view->view, &class, answer);
}

static void refresh(struct view *base)
{
    struct flame_view *view = (struct flame_view *)base;
    ask(view, view->answer ? view->answer->picture.zoom : NULL);
}

static struct view *create(struct browser *browser UNUSED)
{
    return &NEW(struct flame_view, 1)->view;
}

static void destroy(struct view *base)
{
    struct flame_view *view = (struct flame_view *)base;
    answer_destroy(view->answer);
    vec_deinit(&view->zoom_depths);
    vec_deinit(&view->zoom_path);
    vec_deinit(&view->cursor_path);
    free(view);
}

static void migrate(struct view *base, struct succession *succession)
{
    struct flame_view *view = (struct flame_view *)base;
    if (view->answer) {
        vec_deinit(&view->zoom_path);
        vec_deinit(&view->cursor_path);
        view->zoom_path = path_to(view->answer->picture.zoom);
        view->cursor_path = path_to(view->cursor);
    }
    vec_each (function, &view->zoom_path)
        *function = successor_of(succession, *function);
    vec_each (function, &view->cursor_path)
        *function = successor_of(succession, *function);
    answer_destroy(view->answer);
    view->answer = NULL;
    view->cursor = NULL;
}

static const struct flame_box *cursor_box(const struct flame_view *view)
{
    const struct flame_layout *layout = &view->answer->picture.layout;
    return &layout->boxes.items[flame_box_of(layout, view->cursor)];
}

static void draw(struct view *base, struct canvas canvas)
{
    struct flame_view *view = (struct flame_view *)base;
    view->area = canvas_rect(canvas);
    if (!view->answer)
        return;
    struct flame_picture *picture = &view->answer->picture;
    if (!picture->chains.root.child_count) {
        draw_emptiness(base->browser, view->answer->scene, canvas);
        return;
    }
    if (picture->layout.width != canvas.width)
        flame_lay_out(&picture->layout, picture->zoom, canvas.width);
    if (canvas.width > view->answer->prepared_width && !view_is_waiting(base))
        refresh(base);
    draw_lack_of_stacks(view->answer->scene, &canvas);
    const struct chain *cursor = cursor_box(view)->chain;
    flame_draw_status(
        picture, cursor,
        canvas_take_bottom(&canvas, canvas.height > STATUS_ROWS + 1 ? STATUS_ROWS : 0));
    view->area = canvas_rect(canvas);

    /* A third of the rows stay below the cursor, to show what it calls. */
    uint32_t rows = (uint32_t)MAX(canvas.height, 1);
    uint32_t end = vec_last(&picture->layout.boxes)->chain->depth + 1;
    uint32_t wanted_end = MIN(cursor->depth + 1 + rows / 3, end);
    view->top = MIN(MIN(view->top, cursor->depth), end - MIN(end, rows));
    view->top = MAX(view->top, wanted_end - MIN(wanted_end, rows));
    flame_draw(picture, cursor, view->top, canvas);
}

static const struct flame_box *box_after(const struct flame_layout *layout,
                                         const struct flame_box *box, enum movement movement)
{
    const struct flame_box *first = layout->boxes.items;
    uint32_t depth = box->chain->depth;
    if (movement == MOVE_LEFT)
        return box > first && box[-1].chain->depth == depth ? box - 1 : NULL;
    if (movement == MOVE_RIGHT)
        return box < vec_last(&layout->boxes) && box[1].chain->depth == depth ? box + 1 : NULL;
    if (movement == MOVE_UP || movement == MOVE_PAGE_UP || movement == MOVE_FIRST)
        return depth ? flame_box_at(layout, depth - 1, box->x) : NULL;
    return flame_box_at(layout, depth + 1, box->x);
}

static void travel(struct flame_view *view, enum movement movement, int steps)
{
    const struct flame_box *box = cursor_box(view);
    for (const struct flame_box *next;
         steps-- > 0 && (next = box_after(&view->answer->picture.layout, box, movement));)
        box = next;
    put_cursor(view, box->chain);
}

static bool move(struct view *base, enum movement movement)
{
    struct flame_view *view = (struct flame_view *)base;
    int steps = 1;
    if (movement == MOVE_PAGE_UP || movement == MOVE_PAGE_DOWN)
        steps = view->area.height;
    else if (movement == MOVE_FIRST || movement == MOVE_LAST)
        steps = INT_MAX;
    if (view->answer)
        travel(view, movement, steps);
    return true;
}

static void zoom(struct view *base, int value UNUSED)
{
    struct flame_view *view = (struct flame_view *)base;
    if (!view->answer || cursor_box(view)->chain == view->answer->picture.zoom)
        return;
    const struct chain *chain = cursor_box(view)->chain;
    vec_push(&view->zoom_depths, view->answer->picture.zoom->depth);
    while (view->zoom_depths.count && *vec_last(&view->zoom_depths) >= chain->depth)
        view->zoom_depths.count--;
    ask(view, chain);
}

static bool back(struct view *base)
{
    struct flame_view *view = (struct flame_view *)base;
    if (!view->answer || !view->zoom_depths.count)
        return false;
    const struct chain *chain = view->answer->picture.zoom;
    uint32_t depth = view->zoom_depths.items[--view->zoom_depths.count];
    while (chain->depth > depth)
        chain = chain->parent;
    ask(view, chain);
    return true;
}

static bool mouse(struct view *base, struct mouse event)
{
    struct flame_view *view = (struct flame_view *)base;
    if (!view->answer)
        return true;
    if (event.action == MOUSE_WHEEL_UP || event.action == MOUSE_WHEEL_DOWN)
        travel(view, event.action == MOUSE_WHEEL_UP ? MOVE_UP : MOVE_DOWN, WHEEL_ROWS);
    if (event.action != MOUSE_PRESS || !rect_holds(view->area, event.x, event.y))
        return true;
    const struct flame_box *box = flame_box_at(
        &view->answer->picture.layout, view->top + event.y - view->area.y, event.x - view->area.x);
    if (box == cursor_box(view))
        zoom(base, 0);
    else if (box)
        put_cursor(view, box->chain);
    return true;
}

static void next_match(struct view *base, int value UNUSED)
{
    struct flame_view *view = (struct flame_view *)base;
    struct flame_picture *picture = view->answer ? &view->answer->picture : NULL;
    for (size_t i = 1; picture && flame_is_searched(picture) && i <= picture->layout.boxes.count;
         i++) {
        size_t index =
            (cursor_box(view) - picture->layout.boxes.items + i) % picture->layout.boxes.count;
        const struct chain *chain = picture->layout.boxes.items[index].chain;
        if (chain->parent && function_search_matches(&picture->search, chain->function)) {
            put_cursor(view, chain);
            return;
        }
    }
    browser_say(base->browser, "No box in view matches; %s searches",
                browser_key(base->browser, "function", "filter"));
}

static bool is_searched(struct view *view)
{
    return *browser_search(view->browser);
}

static void print(struct view *base, FILE *stream, struct job *job)
{
    struct flame_view *view = (struct flame_view *)base;
    if (!view->answer)
        return;
    struct flame_picture *picture = &view->answer->picture;
    flame_lay_out(&picture->layout, picture->zoom, MAX(view->area.width, PRINTED_WIDTH));
    flame_print(picture, stream, job);
    struct grid grid = {0};
    flame_draw_status(picture, view->cursor, grid_reset(&grid, picture->layout.width, STATUS_ROWS));
    fputc('\n', stream);
    for (int y = 0; y < grid.height; y++)
        grid_print_row(&grid, y, stream);
    grid_deinit(&grid);
}

static void samples_behind(struct view *base, struct sample_origin *origin)
{
    struct flame_view *view = (struct flame_view *)base;
    if (view->answer)
        chain_describe_samples(&view->answer->picture.chains, cursor_box(view)->chain,
                               base->browser->profile, true, origin);
}

static const struct action rows[] = {
    {"zoom", "give the box the whole width", zoom, .hint = "zoom"},
    {"next-match", "go to the next box that matches the filter", next_match, .hint = "next match",
     .is_useful = is_searched},
    {"invert", "put the callees at the top, or the callers", invert_stacks, .hint = "invert"},
    {0},
};

static const struct action_table flame_actions = {"flame", "Flame", rows};

const struct view_class flame_view = {
    .name = "flame",
    .title = "Flame",
    .actions = {&flame_actions},
    .function_keys = FUNCTION_KEYS_LAST,
    VIEW_METHODS(create, destroy, refresh, migrate, draw),
    .move = move,
    .mouse = mouse,
    .back = back,
    .print = print,
    .samples_behind = samples_behind,
};
