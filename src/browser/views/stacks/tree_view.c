/* The Tree view: every callchain, merged, from the outermost caller down or the other way up. */
#include "browser/kit/chain_rows.h"

struct tree_answer {
    struct tree_view *view;
    struct scene *scene;
    char *search;
    enum call_direction direction;
    struct tree_shape shape;
    bool unfold_all, is_shown;
    function_id wanted; /* to put the cursor on, or NO_ID */
    struct chain_rows rows;
    struct tree_node *found;
};

struct tree_view {
    OUTLINE_VIEW;
    struct tree_answer *answer;
    enum call_direction direction; /* of that, or of the outline's place */
};

static void answer_destroy(struct tree_answer *answer)
{
    if (!answer)
        return;
    chain_rows_deinit(&answer->rows);
    tree_shape_deinit(&answer->shape);
    scene_release(answer->scene);
    free(answer->search);
    free(answer);
}

/* The node at which FUNCTION costs most, or NO_ID. */
static uint32_t costliest_node(const struct call_forest *forest, function_id function)
{
    uint32_t best = NO_ID;
    for (uint32_t i = 0; i < forest->count; i++)
        if ((best == NO_ID || forest->nodes[i].total.period > forest->nodes[best].total.period) &&
            profile_frame(forest->profile, forest->nodes[i].frame)->function == function)
            best = i;
    return best;
}

static struct tree_node *find_wanted(struct tree_answer *answer, struct job *job)
{
    VEC(function_id) path = {0};
    const struct call_forest *forest = scene_forest(answer->scene, false, job);
    if (answer->direction == TOWARD_CALLERS)
        vec_push(&path, answer->wanted);
    else if (forest)
        for (uint32_t at = costliest_node(forest, answer->wanted); at != NO_ID;
             at = forest->nodes[at].parent)
            vec_push(&path, profile_frame(forest->profile, forest->nodes[at].frame)->function);
    struct tree *tree = &answer->rows.tree;
    struct tree_node *node = path.count ? &tree->root : NULL;
    while (node && path.count) {
        tree_unfold(tree, node);
        node = tree_child_with_key(node, path.items[--path.count]);
    }
    vec_deinit(&path);
    tree_update_rows(tree);
    return node;
}

static void run_query(void *data, struct job *job)
{
    struct tree_answer *answer = data;
    chain_rows_build(&answer->rows, answer->scene,
                     &(struct chain_rows_request){NO_ID, answer->direction, answer->search,
                                                  &answer->shape, answer->unfold_all},
                     job);
    if (answer->wanted != NO_ID && answer->rows.top)
        answer->found = find_wanted(answer, job);
}

static function_id function_at_cursor(const struct tree_view *view)
{
    const struct tree_node *node = outline_node(&view->outline);
    return node ? ((struct chain *)node->item)->function : NO_ID;
}

static void moved(void *context)
{
    struct view *view = ((struct outline *)context)->view;
    browser_select(view->browser, function_at_cursor((struct tree_view *)view));
}

static void finish_query(void *data)
{
    struct tree_answer *answer = data;
    struct tree_view *view = answer->view;
    outline_replace(&view->outline, &answer->rows.tree);
    if (answer->found)
        outline_go_to(&view->outline, answer->found);
    answer_destroy(view->answer);
    view->answer = answer;
    view->direction = answer->direction;
    answer->is_shown = true;
    if (view_is_on_screen(&view->view) && outline_node(&view->outline))
        moved(&view->outline);
}

static void destroy_query(void *answer)
{
    if (!((struct tree_answer *)answer)->is_shown)
        answer_destroy(answer);
}

static void ask(struct tree_view *view, bool unfold_all)
{
    static const struct task_class class = {run_query, finish_query, destroy_query};
    struct browser *browser = view->view.browser;
    enum call_direction direction = browser->question.bottom_up ? TOWARD_CALLERS : TOWARD_CALLEES;
    bool is_turned = view->direction != direction;
    if (is_turned)
        outline_place_deinit(&view->outline.place);
    bool is_elsewhere = is_turned || (function_at_cursor(view) != browser->selected.function &&
                                      !outline_was_on_selected(&view->outline));
    struct tree_answer *answer = NEW(struct tree_answer, 1);
    *answer = (struct tree_answer){
        .view = view,
        .scene = scene_hold(browser->scene),
        .search = xstrdup(browser_search(browser)),
        .direction = direction,
        .unfold_all = unfold_all,
        .wanted = is_elsewhere ? browser->selected.function : NO_ID,
        .rows.yardstick = yardstick_of(browser, browser->scene),
    };
    if (!is_turned)
        answer->shape = outline_shape(&view->outline);
    view_query(&view->view, &class, answer);
}

static void refresh(struct view *view)
{
    ask((struct tree_view *)view, false);
}

static void unfold_all(struct view *view)
{
    ask((struct tree_view *)view, true);
}

static void heading(void *context, int width, struct line *out)
{
    struct outline *outline = context;
    const struct tree_answer *answer = ((struct tree_view *)outline->view)->answer;
    if (!answer)
        return;
    if (width != LIST_PRINT_WIDTH)
        outline_fit_indent(outline, chain_rows_indent_room(&answer->rows, width));
    chain_rows_heading(&answer->rows,
                       answer->direction == TOWARD_CALLEES ? "Top-down: callers, then callees"
                                                           : "Bottom-up: callees, then callers",
                       width, out);
}

static void format(void *context, size_t row, int width, struct line *out)
{
    const struct outline *outline = context;
    const struct tree_node *node = outline->tree->rows.items[row];
    chain_rows_format(&((struct tree_view *)outline->view)->answer->rows, node->item, outline, node,
                      width, out);
}

static struct view *create(struct browser *browser UNUSED)
{
    static const struct list_class class = {outline_count, format, heading, moved};
    return outline_view_create(sizeof(struct tree_view), &class, unfold_all);
}

static void destroy(struct view *view)
{
    answer_destroy(((struct tree_view *)view)->answer);
    outline_view_free(view);
}

static void migrate(struct view *base, struct succession *succession UNUSED)
{
    struct tree_view *view = (struct tree_view *)base;
    outline_let_go(&view->outline);
    answer_destroy(view->answer);
    view->answer = NULL;
}

static void draw(struct view *base, struct canvas canvas)
{
    struct tree_view *view = (struct tree_view *)base;
    if (!view->answer)
        return;
    draw_lack_of_stacks(view->answer->scene, &canvas);
    if (outline_count(&view->outline))
        list_draw(&view->outline.list, canvas);
    else
        draw_emptiness(base->browser, view->answer->scene, canvas);
}

static void samples_behind(struct view *base, struct sample_origin *origin)
{
    struct tree_view *view = (struct tree_view *)base;
    const struct tree_node *node = outline_node(&view->outline);
    if (node)
        chain_describe_samples(&view->answer->rows.chains, node->item, base->browser->profile, true,
                               origin);
}

static const struct action rows[] = {
    {"invert", "turn it top-down or bottom-up", invert_stacks, .hint = "invert"},
    {0},
};

static const struct action_table tree_actions = {"tree", "Tree", rows};

const struct view_class tree_view = {
    .name = "tree",
    .title = "Tree",
    .actions = {&fold_actions, &tree_actions},
    .function_keys = FUNCTION_KEYS_LAST,
    VIEW_METHODS(create, destroy, refresh, migrate, draw),
    .list = outline_view_list,
    .move = outline_move,
    .samples_behind = samples_behind,
};
