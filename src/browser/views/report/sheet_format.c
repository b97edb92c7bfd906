#include "browser/views/report/sheet_format.h"

#include "browser/kit/states.h"
#include "browser/views/report/sheet_columns.h"
#include "browser/views/report/sheet_waits.h"

#include <math.h>

enum { SHORTEST_RUN_NAME = 12, CHAIN_INDENT = 3 };

static bool is_left_aligned(const struct sheet *sheet, const struct sheet_column *column)
{
    return column->name.kind == SHEET_IPC || sheet_wait_key(column->name.kind) ||
           (column->name.kind == SHEET_KEY &&
            (sheet->plan.hierarchy || !column->name.key->is_numeric));
}

void sheet_format_heading(const struct sheet *sheet, struct line *out)
{
    vec_each (column, &sheet->columns) {
        bool orders = column == &sheet->columns.items[sheet->order_column];
        enum role role = orders ? ROLE_SORTED_HEADING : ROLE_HEADING;
        if (column->name.kind == SHEET_BAR || !column->width)
            continue;
        int slack = MAX(column->width - shown_width(column->heading), 0);
        line_pad(out, column->x + (is_left_aligned(sheet, column) ? 0 : slack));
        line_add(out, role, column->heading);
        line_cut(out, column->x + column->width);
        if (column->name.kind == SHEET_KEY && sheet->plan.hierarchy)
            for (size_t key = 1; key < sheet->plan.key_count; key++)
                line_printf(out, role, " / %s", sheet_key_heading(sheet->plan.keys[key]));
        if (orders)
            line_add(out, role, column->name.kind == SHEET_KEY ? "▲" : "▼");
        if (column->name.key == symbol_key && sheet->only_object != NO_ID) {
            const char *object = profile_string(sheet->source->hists->profile, sheet->only_object);
            if (strncmp(object, "[JIT]", strlen("[JIT]")))
                line_printf(out, ROLE_HEADING, " in %s", object);
            line_cut(out, column->x + column->width);
        }
    }
}

static struct diff_change change_of(const struct sheet *sheet, const struct hist_entry *entry,
                                    enum metric_index metric)
{
    return diff_row(sheet->source->hists, sheet->found.totals, entry, metric == METRIC_CHILDREN,
                    sheet->yardstick.basis);
}

static void add_metric(const struct sheet *sheet, const struct sheet_column *column,
                       const struct hist_entry *entry, struct line *out)
{
    const struct metric *metric = &metrics[column->name.metric];
    uint64_t value = metric->value(&entry->values[column->index]);
    if (metric->unit == UNIT_SHARE) {
        line_pad(out, column->x + column->width - PERCENT_WIDTH);
        line_add_percent(out, value, row_set_whole(&sheet->found, metric, column->index));
    } else if (metric->unit == UNIT_TIME) {
        if (sheet->yardstick.scene->is_diff)
            value = diff_mean(&sheet->yardstick.scene->runs, column->index, value);
        line_pad(out, column->x + column->width - TIME_WIDTH);
        line_add_period(out, sheet->yardstick.scene, value);
    } else {
        struct text count = {0};
        if (metric->unit == UNIT_MEAN)
            metric_format(metric, &entry->values[column->index], 0, &count);
        else
            text_append_count(&count, value);
        line_add_right(out, ROLE_NORMAL, text_string(&count), column->width);
        text_deinit(&count);
    }
}

static void add_bar(const struct sheet *sheet, const struct sheet_column *column,
                    const struct hist_entry *entry, struct line *out)
{
    const struct sheet_column *source = column - 1;
    if (source->name.kind == SHEET_CHANGE) {
        struct diff_change change = change_of(sheet, entry, source->name.metric);
        line_add_bar(out, change_role(&change),
                     sheet->largest_change ? fabs(change.period) / sheet->largest_change : 0,
                     column->width);
        return;
    }
    const struct metric *metric = &metrics[source->name.metric];
    double share = share_of(metric->value(&entry->values[source->index]),
                            row_set_whole(&sheet->found, metric, source->index));
    if (sheet->source->waits && source->name.metric == METRIC_OVERHEAD)
        line_add_state_bar(out, row_wait_of(sheet->source->waits, entry).in, share, column->width);
    else
        line_add_bar(out, heat_role(share), share, column->width);
}

/* Where it fits before END. A script's function has its file in its name already. */
static void add_hot_line(const struct sheet *sheet, function_id function, int end, struct line *out)
{
    const char *place = own_rows_line(sheet->source->own, function);
    if (!place)
        return;
    const struct object *object = profile_function(sheet->source->hists->profile, function)->object;
    bool names_file = object && object_kind(object) == OBJECT_JIT;
    const char *number = strrchr(place, ':') + 1;
    if (!names_file && out->width + 2 + shown_width(place) <= end)
        line_printf(out, ROLE_LOCATION, "  %s", place);
    else if (out->width + (int)strlen("  line ") + (int)strlen(number) <= end)
        line_printf(out, ROLE_LOCATION, "  line %s", number);
}

static void add_key(const struct sheet *sheet, const struct sheet_column *column,
                    const struct tree_node *node, struct line *out)
{
    const struct hists *hists = sheet->source->hists;
    const struct hist_entry *entry = sheet_row_of(node)->entry;
    size_t index = column->index;
    if (sheet->plan.hierarchy) {
        index = entry->depth;
        line_add_tree_guides(out, node, 1);
        line_pad(out, out->width + (node->depth > 0));
    }
    const struct sort_key *key = sheet->plan.keys[index];
    int end = sheet->is_uncut ? INT_MAX : column->x + column->width;
    if (key == symbol_key && !sheet->is_uncut && sheet->only_program != NO_ID &&
        entry->groups[1] == sheet->only_program && column[1].width)
        end = column[1].x + column[1].width;
    int width = end - out->width;
    if (key_groups_functions(key)) {
        line_add_function(out, hists->profile, entry->groups[index], width);
        add_hot_line(sheet, (function_id)entry->groups[index], end, out);
        sheet_name_hidden_object(sheet, column, entry, end, out);
        return;
    }
    struct text label = {0};
    hists_label(hists, entry, index, &label);
    if (!is_left_aligned(sheet, column))
        line_pad(out, column->x + column->width - shown_width(text_string(&label)));
    /* A place in code needs its end to be known; anything else is known by its start. */
    if (key->needs & NEEDS_ADDRESSES)
        line_add_name(out, ROLE_NORMAL, text_string(&label), width);
    else
        line_add(out, key == dso_key ? ROLE_OBJECT : ROLE_NORMAL, text_string(&label));
    line_cut(out, end);
    text_deinit(&label);
}

static void add_ipc(const struct sheet *sheet, const struct tree_node *node, struct line *out)
{
    const struct function_ipc *ipc =
        ipc_table_find(sheet->source->ipc, sheet_selected(sheet, node).function);
    if (ipc)
        line_printf(out, ROLE_NORMAL, "%-5.2f [%5.1f%%]", ipc->ipc, ipc->coverage);
    else
        line_add(out, ROLE_DIM, "-      -");
}

static void add_cell(const struct sheet *sheet, const struct sheet_column *column,
                     const struct tree_node *node, struct line *out)
{
    const struct hist_entry *entry = sheet_row_of(node)->entry;
    struct diff_change change;
    line_pad(out, MAX(column->x, out->width + 1));
    switch (column->name.kind) {
    case SHEET_METRIC:
        add_metric(sheet, column, entry, out);
        break;
    case SHEET_BAR:
        add_bar(sheet, column, entry, out);
        break;
    case SHEET_KEY:
        add_key(sheet, column, node, out);
        break;
    case SHEET_CHANGE:
        change = change_of(sheet, entry, column->name.metric);
        line_add_change(out, &sheet->yardstick, &change);
        break;
    case SHEET_GROWTH:
        change = change_of(sheet, entry, METRIC_OVERHEAD);
        line_add_growth(out, &change);
        break;
    case SHEET_WAITS_IN:
    case SHEET_WAKER:
        sheet_add_wait_cell(sheet, column, entry, out);
        break;
    case SHEET_IPC:
        add_ipc(sheet, node, out);
        break;
    }
}

enum { LONGEST_RUN = LIST_PRINT_WIDTH / 4 };

/* For printing, which passes every row once and must keep nothing of it. */
static size_t glance_at_run(struct chains *chains, const struct chain *chain,
                            function_id functions[LONGEST_RUN])
{
    size_t length = LONGEST_RUN;
    bool is_first = true;
    for (int side = 0; side < DIFF_SIDES; side++) {
        function_id own[LONGEST_RUN];
        if (!chain->branches[side])
            continue;
        size_t count = call_tree_run(chains->trees[side], chain->branches[side], own, length);
        for (length = 0; length < count && (is_first || own[length] == functions[length]); length++)
            functions[length] = own[length];
        is_first = false;
    }
    return length;
}

/* A folded chain shows as much as fits of the frames that it runs straight through. */
static void add_run(struct chains *chains, struct chain *chain, const struct profile *profile,
                    const char *arrow, int width, struct line *out)
{
    function_id functions[LONGEST_RUN];
    bool is_printing = width + 1 == LIST_PRINT_WIDTH;
    size_t length = is_printing ? glance_at_run(chains, chain, functions) : 0;
    while (!is_printing && (int)length < MIN(LONGEST_RUN, (width - out->width) / 4) &&
           (chain = sheet_run_after(chains, chain)))
        functions[length++] = chain->function;
    for (size_t i = 0; i < length && out->width + 4 <= width; i++) {
        line_printf(out, ROLE_DIM, " %s ", arrow);
        if (width - out->width < SHORTEST_RUN_NAME + 4) {
            line_add(out, ROLE_DIM, "…");
            return;
        }
        line_add_function(out, profile, functions[i], width - out->width - 4);
    }
}

static void format_chain(struct sheet *sheet, const struct tree_node *node, uint32_t first_depth,
                         int width, struct line *out)
{
    const struct scene *scene = sheet->yardstick.scene;
    struct chains *chains = sheet_row_of(node)->chains;
    struct chain *chain = node->item;
    const char *arrow = chains->direction == TOWARD_CALLERS ? "←" : "→";
    if (width == LIST_PRINT_WIDTH)
        sheet_turn_to(sheet, chains);
    const struct tree_node *row = node;
    while (row->kind != NODE_ROW)
        row = row->parent;
    line_pad(out, CHAIN_INDENT);
    line_add(out, ROLE_DIM, first_depth > row->depth ? "…" : " ");
    first_depth = MAX(first_depth, row->depth) + 1;
    if (node->kind == NODE_RUN) {
        line_add_tree_stems(out, node, first_depth);
        line_pad(out, out->width + (scene->is_diff ? CHANGE_WIDTH : PERCENT_WIDTH) - 2);
        line_printf(out, ROLE_DIM, "%s ", arrow);
    } else {
        line_add_tree_guides(out, node, first_depth);
        line_add(out, node->can_unfold ? ROLE_DIM : ROLE_BORDER,
                 node->can_unfold ? tree_node_mark(node) : "─");
        if (scene->is_diff) {
            struct diff_change change = yardstick_change(&sheet->yardstick, chain->total);
            line_add_change(out, &sheet->yardstick, &change);
        } else {
            line_add_percent(out, chain->total[DIFF_NEW].period,
                             sheet->found.totals[sheet->main_series].period);
        }
        line_add(out, ROLE_NORMAL, " ");
        /* Beside rows that unfold to library calls, callers must not be taken for those. */
        if (sheet_unfolds_to_libraries(sheet) && !chains->are_library_calls && node->parent == row)
            line_printf(out, ROLE_DIM, "%s ", arrow);
    }
    line_add_function(out, scene->profile, chain->function,
                      MAX(width - out->width - 1, SHORTEST_RUN_NAME));
    if (node->kind == NODE_CHAIN && !node->is_unfolded)
        add_run(chains, chain, scene->profile, arrow, width - 1, out);
}

static bool is_covered(const struct sheet *sheet, const struct sheet_column *column,
                       const struct line *line)
{
    return column->name.key == dso_key && !sheet->is_uncut && line->width >= column->x;
}

void sheet_format_row(struct sheet *sheet, const struct tree_node *node, uint32_t first_depth,
                      int width, struct line *out)
{
    if (node->kind != NODE_ROW) {
        format_chain(sheet, node, width == LIST_PRINT_WIDTH ? 0 : first_depth, width, out);
        return;
    }
    line_printf(out, ROLE_DIM, " %s", tree_node_mark(node));
    vec_each (column, &sheet->columns)
        if (column->width && !is_covered(sheet, column, out))
            add_cell(sheet, column, node, out);
}
