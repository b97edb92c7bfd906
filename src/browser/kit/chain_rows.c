#include "browser/kit/chain_rows.h"

#include <math.h>

enum { TOTAL_WIDTH = 8, NARROW_SCREEN = 100, SHORTEST_NAME = 20, SHORTEST_OBJECT = 6 };

static void load_children(void *context, struct tree *tree, struct tree_node *node)
{
    struct chain_rows *rows = context;
    struct chain *chain = node->parent ? node->item : rows->top;
    if (!chain)
        return;
    chain_load(&rows->chains, chain);
    for (uint32_t i = 0; i < chain->child_count; i++) {
        struct chain *child = &chain->children[i];
        if (yardstick_share(&rows->yardstick, child->total) >= rows->yardstick.least_share)
            tree_add(tree, child->function, child, NODE_CHAIN, chain_goes_on(child));
    }
}

static uint64_t name_node(void *context, const struct tree_node *node)
{
    return function_mark(((struct chain_rows *)context)->yardstick.scene->profile,
                         ((struct chain *)node->item)->function);
}

static bool is_worth_unfolding(void *context, struct tree_node *node)
{
    const struct chain_rows *rows = context;
    return yardstick_share(&rows->yardstick, ((struct chain *)node->item)->total) >=
           UNFOLD_ALL_SHARE;
}

void chain_rows_build(struct chain_rows *rows, struct scene *scene,
                      const struct chain_rows_request *request, struct job *job)
{
    if (!chains_init_of_scene(&rows->chains, scene, request->function, request->direction,
                              request->search, job))
        return;
    for (int side = 0; rows->yardstick.relative && *request->search && side < DIFF_SIDES; side++)
        rows->yardstick.totals[side] = rows->chains.narrowed[side].total;
    rows->top = &rows->chains.root;
    if (request->function != NO_ID) {
        chain_load(&rows->chains, rows->top);
        rows->top = rows->top->children;
    }
    tree_init(&rows->tree, load_children, rows);
    rows->tree.name = name_node;
    tree_take_shape(&rows->tree, request->shape, job);
    if (request->unfold_all)
        tree_unfold_where(&rows->tree, is_worth_unfolding, job);
    tree_update_rows(&rows->tree);
}

void chain_rows_deinit(struct chain_rows *rows)
{
    tree_deinit(&rows->tree);
    chains_deinit(&rows->chains);
}

static int bar_width(int width)
{
    if (width < 60)
        return 0;
    return width < NARROW_SCREEN ? 6 : 10;
}

static bool is_of_function(const struct chain_rows *rows)
{
    return rows->top != &rows->chains.root;
}

static void add_gap(struct line *out, int width)
{
    line_pad(out, out->width + width);
}

void chain_rows_heading(const struct chain_rows *rows, const char *name, int width,
                        struct line *out)
{
    const struct scene *scene = rows->yardstick.scene;
    bool has_self = !is_of_function(rows) && rows->chains.direction == TOWARD_CALLEES;
    add_gap(out, 1);
    if (scene->is_diff) {
        line_add_heading(out, "Change", CHANGE_WIDTH);
        add_gap(out, bar_width(width) + 1);
        line_add_heading(out, "Growth", GROWTH_WIDTH + 1);
        line_add_heading(out, "Old", TIME_WIDTH + 1);
        line_add_heading(out, "New", TIME_WIDTH + 1);
    } else {
        line_add_heading(out, has_self || is_of_function(rows) ? "Children" : "Self", TOTAL_WIDTH);
        add_gap(out, bar_width(width) + 1);
        if (has_self || is_of_function(rows))
            line_add_heading(out, has_self ? "Self" : "Share", PERCENT_WIDTH + 1);
        const struct profile_event *event = scene_event(scene);
        line_add_heading(out,
                         event->counts_nanoseconds ? "Time"
                         : event->counts_bytes     ? "Bytes"
                                                   : "Count",
                         TIME_WIDTH + 2);
    }
    add_gap(out, 2);
    line_add_heading(out, name, 0);
}

static void add_change(const struct chain_rows *rows, const struct chain *chain, int width,
                       struct line *out)
{
    struct diff_change change = yardstick_change(&rows->yardstick, chain->total);
    line_add_change(out, &rows->yardstick, &change);
    add_gap(out, 1);
    line_add_bar(out, change_role(&change), fabs(change.percent) / 100, bar_width(width));
    add_gap(out, 1);
    line_add_growth(out, &change);
    for (int side = 0; side < DIFF_SIDES; side++) {
        add_gap(out, 1);
        line_add_period(out, rows->yardstick.scene,
                        diff_mean(&rows->yardstick.scene->runs, side, chain->total[side].period));
    }
}

/* Among waits, a solid bar would say "running". */
static void add_stateless_bar(struct line *out, double share, int width)
{
    int end = out->width + width;
    line_repeat(out, ROLE_BAR, "━", (int)lround(fmin(share, 1) * width));
    line_pad(out, end);
}

static void add_cost(const struct chain_rows *rows, const struct chain *chain, int width,
                     struct line *out)
{
    uint64_t total = rows->yardstick.totals[DIFF_NEW].period;
    uint64_t period = chain->total[DIFF_NEW].period;
    add_gap(out, TOTAL_WIDTH - PERCENT_WIDTH);
    line_add_percent(out, period, total);
    add_gap(out, 1);
    if (scene_event(rows->yardstick.scene)->is_derived)
        add_stateless_bar(out, share_of(period, total), bar_width(width));
    else
        line_add_bar(out, ROLE_BAR, share_of(period, total), bar_width(width));
    if (is_of_function(rows)) {
        line_printf(out, ROLE_NORMAL, " %5.1f%%",
                    percent_of(period, rows->top->total[DIFF_NEW].period));
    } else if (rows->chains.direction == TOWARD_CALLEES) {
        add_gap(out, 1);
        line_add_percent(out, chain->self[DIFF_NEW].period, total);
    }
    add_gap(out, 2);
    line_add_period(out, rows->yardstick.scene, period);
}

int chain_rows_indent_room(const struct chain_rows *rows, int width)
{
    struct line numbers = {0};
    chain_rows_heading(rows, "", width, &numbers);
    int room = width - numbers.width;
    line_deinit(&numbers);
    return MIN(room - SHORTEST_NAME, room * 2 / 3);
}

/* The object is named where it changes, at the name's expense if need be; and else where there is
 * room to spare, on a wide screen or under the cursor. */
static void add_names(const struct profile *profile, const struct chain *chain, bool is_at_cursor,
                      int width, struct line *out)
{
    uint32_t id = profile_function(profile, chain->function)->object_name;
    const char *object = profile_string(profile, id);
    bool changes =
        chain->depth == 1 || profile_function(profile, chain->parent->function)->object_name != id;
    bool is_made_up = !profile_function(profile, chain->function)->object &&
                      function_name(profile_function(profile, chain->function));
    int room = MAX(width - out->width - 1, SHORTEST_NAME / 2);
    int kept = changes && !is_made_up && room / 3 >= SHORTEST_OBJECT
                   ? MIN(shown_width(object), room / 3) + 2
                   : 0;
    int end = out->width + room;
    line_add_function(out, profile, chain->function, room - kept);
    int left = end - out->width - 2;
    bool is_welcome =
        changes || is_at_cursor || (width >= NARROW_SCREEN && width != LIST_PRINT_WIDTH);
    if (is_made_up)
        return;
    if (kept || (is_welcome && left >= shown_width(object))) {
        add_gap(out, 2);
        line_add_name(out, ROLE_OBJECT, object, left);
    }
}

void chain_rows_format(const struct chain_rows *rows, const struct chain *chain,
                       const struct outline *outline, const struct tree_node *node, int width,
                       struct line *out)
{
    const struct profile *profile = rows->yardstick.scene->profile;
    add_gap(out, 1);
    if (rows->yardstick.scene->is_diff)
        add_change(rows, chain, width, out);
    else
        add_cost(rows, chain, width, out);
    add_gap(out, 2);
    if (node) {
        uint32_t first_depth = width == LIST_PRINT_WIDTH ? 0 : outline->first_depth;
        if (first_depth)
            line_add(out, ROLE_DIM, node->depth < first_depth ? "‹" : "…");
        line_add_tree_guides(out, node, first_depth + 1);
        if (node->can_unfold || node->depth <= first_depth)
            line_add(out, ROLE_DIM, tree_node_mark(node));
        else
            line_add(out, ROLE_BORDER, "─");
        add_gap(out, 1);
    }
    add_names(profile, chain, node && node == outline_node(outline) && width != LIST_PRINT_WIDTH,
              width, out);
}
