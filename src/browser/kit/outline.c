#include "browser/kit/outline.h"

void outline_init(struct outline *outline, struct view *view, const struct list_class *class,
                  void (*unfold_all)(struct view *view))
{
    *outline = (struct outline){
        .list = {.class = class, .context = outline}, .view = view, .unfold_all = unfold_all};
}

struct outline_view {
    OUTLINE_VIEW;
};

struct view *outline_view_create(size_t size, const struct list_class *class,
                                 void (*unfold_all)(struct view *view))
{
    struct outline_view *view = xcalloc(1, size);
    outline_init(&view->outline, &view->view, class, unfold_all);
    return &view->view;
}

struct list *outline_view_list(struct view *view)
{
    return &((struct outline_view *)view)->outline.list;
}

void outline_view_free(struct view *view)
{
    outline_place_deinit(&((struct outline_view *)view)->outline.place);
    free(view);
}

size_t outline_count(void *outline)
{
    const struct tree *tree = ((struct outline *)outline)->tree;
    return tree ? tree->rows.count : 0;
}

struct tree_node *outline_node(const struct outline *outline)
{
    const struct tree *tree = outline->tree;
    return tree && outline->list.cursor < tree->rows.count ? tree->rows.items[outline->list.cursor]
                                                           : NULL;
}

struct tree_shape outline_shape(const struct outline *outline)
{
    return outline->tree ? tree_shape_of(outline->tree, false)
                         : tree_shape_copy(&outline->place.shape);
}

struct outline *outline_of_list(struct list *list)
{
    return list->class && list->class->count == outline_count ? list->context : NULL;
}

void outline_let_go(struct outline *outline)
{
    if (!outline->tree)
        return;
    outline->place.shape = tree_shape_of(outline->tree, true);
    for (const struct tree_node *node = outline_node(outline); node && node->parent;
         node = node->parent)
        vec_push(&outline->place.path, tree_node_name(outline->tree, node));
    outline->tree = NULL;
}

void outline_place_deinit(struct outline_place *place)
{
    tree_shape_deinit(&place->shape);
    vec_deinit(&place->path);
    *place = (struct outline_place){0};
}

bool outline_was_on_selected(const struct outline *outline)
{
    const struct browser *browser = outline->view->browser;
    return outline->place.path.count &&
           *outline->place.path.items ==
               function_mark(browser->profile, browser->selected.function);
}

/* The deepest node in view on the way to the place's cursor, or NULL. */
static struct tree_node *node_at_place(struct tree *tree, const struct outline_place *place)
{
    struct tree_node *node = &tree->root;
    for (size_t step = place->path.count; step-- > 0 && node->is_unfolded;) {
        uint32_t i = 0;
        while (i < node->child_count &&
               tree_node_name(tree, &node->children[i]) != place->path.items[step])
            i++;
        if (i == node->child_count)
            break;
        node = &node->children[i];
    }
    return node->parent ? node : NULL;
}

static bool return_to_place(struct outline *outline, struct tree *tree)
{
    struct tree_node *node = node_at_place(tree, &outline->place);
    list_follow(&outline->list, node ? tree_row_of(tree, node) : 0);
    outline->tree = tree;
    outline_place_deinit(&outline->place);
    return node;
}

bool outline_replace(struct outline *outline, struct tree *tree)
{
    if (outline->place.shape.by_name)
        return return_to_place(outline, tree);
    const struct tree_node *old = outline_node(outline);
    struct tree_node *node = old ? tree_counterpart(tree, old) : NULL;
    size_t row = node ? tree_row_of(tree, node) : 0;
    if (row != outline->list.cursor)
        outline->list.top = 0;
    outline->tree = tree;
    list_jump(&outline->list, row);
    return node;
}

void outline_go_to(struct outline *outline, struct tree_node *node)
{
    for (struct tree_node *up = node->parent; up; up = up->parent)
        tree_unfold(outline->tree, up);
    tree_update_rows(outline->tree);
    list_jump(&outline->list, tree_row_of(outline->tree, node));
}

void outline_fit_indent(struct outline *outline, int width)
{
    const struct tree_node *node = outline_node(outline);
    uint32_t levels = (uint32_t)MAX(width / 2, 2);
    /* By several levels at once, so that the rows seldom jump. */
    if (!node || node->depth <= levels / 2)
        outline->first_depth = 0;
    else if (node->depth > outline->first_depth + levels || node->depth <= outline->first_depth)
        outline->first_depth = node->depth - levels / 2;
}

static struct outline *outline_of(struct view *view)
{
    return view->class->list(view)->context;
}

static void move_to(struct outline *outline, struct tree_node *node)
{
    outline_go_to(outline, node);
    outline->list.class->moved(outline);
}

/* Unfolding merges all the stacks under a row, which can take long. */
struct unfolding {
    struct tree *tree;
    struct tree_node *node;
};

/* Where there is no choice of a way, one key goes all of it. */
static void unfold_single_way(void *data, struct job *job)
{
    const struct unfolding *unfolding = data;
    struct tree_node *node = unfolding->node;
    job_begin_stage(job, "Unfolding", 0);
    tree_unfold(unfolding->tree, node);
    for (struct tree_node *only = node->children;
         only && only->parent->child_count == 1 && only->kind == node->kind && !only->is_loaded &&
         !job_cancelled(job);
         only = only->children)
        tree_unfold(unfolding->tree, only);
}

/* False if cancelled. */
static bool unfold(struct outline *outline, struct tree_node *node)
{
    if (!view_do_chore(outline->view, unfold_single_way,
                       &(struct unfolding){outline->tree, node})) {
        node->is_unfolded = false;
        return false;
    }
    tree_update_rows(outline->tree);
    list_reveal(&outline->list, tree_rows_under(outline->tree, outline->list.cursor));
    return true;
}

static void fold(struct view *view, int value UNUSED)
{
    struct outline *outline = outline_of(view);
    struct tree_node *node = outline_node(outline);
    if (node && !node->is_unfolded && node->depth)
        node = node->parent;
    if (!node)
        return;
    node->is_unfolded = false;
    move_to(outline, node);
}

static void toggle(struct view *view, int value)
{
    struct outline *outline = outline_of(view);
    struct tree_node *node = outline_node(outline);
    if (!node)
        return;
    if (node->is_unfolded) {
        fold(view, value);
        return;
    }
    if (!unfold(outline, node) || node->is_unfolded)
        return;
    if (scene_event(view->browser->scene)->has_stacks)
        browser_say(view->browser, "Nothing lies under this row");
    else
        browser_say(view->browser,
                    "There are no callchains; record them with perf record -g COMMAND");
}

static void unfold_all(struct view *view, int value UNUSED)
{
    outline_of(view)->unfold_all(view);
}

static void fold_all(struct view *view, int value UNUSED)
{
    struct outline *outline = outline_of(view);
    struct tree_node *node = outline_node(outline);
    if (!node)
        return;
    while (node->depth)
        node = node->parent;
    tree_fold_all(outline->tree);
    move_to(outline, node);
}

/* Whether more of the cost goes on into NODE's first child than ends in NODE. */
static bool is_hot_way(const struct tree_node *node)
{
    if (node->kind != NODE_CHAIN || node->children->kind != NODE_CHAIN)
        return true;
    const struct chain *chain = node->item;
    return chain_weight(node->children->item) >
           chain->self[DIFF_OLD].period + chain->self[DIFF_NEW].period;
}

/* Leaves the unfolding's node at the end of the way. */
static void unfold_hot_way(void *data, struct job *job)
{
    struct unfolding *unfolding = data;
    struct tree_node *node = unfolding->node;
    job_begin_stage(job, "Unfolding", 0);
    for (tree_unfold(unfolding->tree, node);
         node->child_count && is_hot_way(node) && !job_cancelled(job);
         tree_unfold(unfolding->tree, node)) {
        /* The frames of a straight run come before the branches, and do not unfold. */
        node = node->children;
        while (node->kind == NODE_RUN && !tree_node_is_last(node))
            node++;
    }
    unfolding->node = node;
}

static void unfold_hot_path(struct view *view, int value UNUSED)
{
    struct outline *outline = outline_of(view);
    struct unfolding unfolding = {outline->tree, outline_node(outline)};
    if (!unfolding.node)
        return;
    view_do_chore(view, unfold_hot_way, &unfolding);
    move_to(outline, unfolding.node);
}

bool outline_move(struct view *view, enum movement movement)
{
    struct outline *outline = outline_of(view);
    struct tree_node *node = outline_node(outline);
    if (node && movement == MOVE_RIGHT && node->can_unfold && !node->is_unfolded)
        unfold(outline, node);
    else if (movement == MOVE_LEFT && !outline->list.shift)
        fold(view, 0);
    else
        return false;
    return true;
}

static bool can_unfold(struct view *view)
{
    const struct tree *tree = outline_of(view)->tree;
    return tree && tree->rows.count &&
           (tree->rows.items[0]->can_unfold || scene_event(view->browser->scene)->has_stacks);
}

static const struct action rows[] = {
    {"toggle", "unfold or fold the row", toggle, .hint = "unfold", .is_useful = can_unfold},
    {"fold", "fold the row, or the one that it lies under", .run = fold},
    {"hot-path", "unfold the hottest path from here", unfold_hot_path, .hint = "hot path",
     .hint_rank = 1, .is_useful = can_unfold},
    {"unfold-all", "unfold all that has 0.5% or more", .run = unfold_all},
    {"fold-all", "fold all", .run = fold_all},
    {0},
};

const struct action_table fold_actions = {"fold", "On rows that unfold", rows};
