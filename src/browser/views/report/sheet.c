#include "browser/views/report/sheet.h"

#include "model/rows/hists_sort.h"

#include <math.h>

enum { MEASURED_ROWS = 1000 };

typedef VEC(struct hist_entry *) entry_list;

static void choose_series(struct sheet *sheet, const struct scene *scene)
{
    const struct profile *profile = scene->profile;
    uint32_t leader = scene_event(scene)->leader;
    if (scene->is_diff) {
        vec_push(&sheet->series, scene->baseline);
    } else if (!sheet->settings->no_group) {
        for (uint32_t event = leader; event < leader + profile->events[leader].members; event++)
            if (event != scene->series.event && profile->events[event].total.samples)
                vec_push(&sheet->series, {event, NO_ID});
    }
    sheet->main_series = sheet->series.count;
    vec_push(&sheet->series, scene->series);
}

static bool can_share_source(const struct sheet *sheet, const struct sheet *previous)
{
    const struct report_plan *a = &sheet->plan;
    const struct report_plan *b = &previous->plan;
    return sheet->yardstick.scene == previous->yardstick.scene && a->key_count == b->key_count &&
           !memcmp(a->keys, b->keys, a->key_count * sizeof *a->keys) &&
           a->children == b->children && a->style.mode == b->style.mode &&
           a->style.hierarchy == b->style.hierarchy &&
           sheet->series.count == previous->series.count;
}

struct sheet *sheet_create(struct browser *browser, const struct sheet *previous,
                           struct error *error)
{
    struct sheet *sheet = NEW(struct sheet, 1);
    sheet->settings = report_settings_copy(browser->report);
    sheet->yardstick = yardstick_of(browser, browser->scene);
    function_search_init(&sheet->search, browser->profile, browser_search(browser));
    if (!report_settings_plan(sheet->settings, browser, &sheet->plan, error)) {
        sheet_destroy(sheet);
        return NULL;
    }
    choose_series(sheet, browser->scene);
    if (previous && can_share_source(sheet, previous)) {
        sheet->source = previous->source;
    } else {
        sheet->source = NEW(struct sheet_source, 1);
        sheet->source->scene = scene_hold(browser->scene);
    }
    sheet->source->holders++;
    return sheet;
}

void sheet_destroy(struct sheet *sheet)
{
    if (!sheet)
        return;
    vec_each (chains, &sheet->chains) {
        chains_deinit(*chains);
        free(*chains);
    }
    struct sheet_source *source = sheet->source;
    if (source && !--source->holders) {
        if (source->hists)
            hists_destroy(source->hists);
        ipc_table_destroy(source->ipc);
        scene_release(source->scene);
        free(source);
    }
    vec_deinit(&sheet->chains);
    vec_deinit(&sheet->columns);
    vec_deinit(&sheet->series);
    tree_deinit(&sheet->tree);
    arena_deinit(&sheet->arena);
    function_search_deinit(&sheet->search);
    report_plan_deinit(&sheet->plan);
    report_settings_destroy(sheet->settings);
    free(sheet);
}

size_t sheet_key_count(const struct sheet *sheet, const struct hist_entry *entry)
{
    return sheet->plan.style.hierarchy ? entry->depth + 1 : sheet->plan.key_count;
}

static double share_of_entry(const struct sheet *sheet, const struct hist_entry *entry)
{
    double share = 0;
    for (size_t i = 0; i < sheet->series.count; i++)
        share = fmax(share,
                     share_of(MAX(entry->values[i].self.period, entry->values[i].children.period),
                              sheet->totals[i].period));
    return share;
}

/* The search is for functions where the keys name any, and otherwise for whatever they name. */
static bool matches(struct sheet *sheet, const struct hist_entry *entry)
{
    bool names_functions = false;
    for (size_t key = 0; key < sheet->plan.key_count; key++) {
        if (!key_groups_functions(sheet->plan.keys[key]))
            continue;
        names_functions = true;
        if (function_search_matches(&sheet->search, entry->groups[key]))
            return true;
    }
    for (size_t key = 0; !names_functions && key < sheet->plan.key_count; key++) {
        text_clear(&sheet->search.label);
        hists_label(sheet->source->hists, entry, key, &sheet->search.label);
        if (pattern_matches(&sheet->search.pattern, text_string(&sheet->search.label)))
            return true;
    }
    return false;
}

/* Replaces *ROWS by those that match, and adds their Self to SUMS. The source is shared, so the
 * inner rows of a hierarchy are copied, to count only what is left under them. */
static void keep_matches(struct sheet *sheet, struct hist_entry ***rows, size_t *count,
                         struct hist_values *sums)
{
    struct hist_entry **kept = arena_alloc(&sheet->arena, (*count + 1) * sizeof *kept);
    size_t kept_count = 0;
    for (size_t i = 0; i < *count; i++) {
        struct hist_entry *entry = (*rows)[i];
        bool is_inner = entry->child_count;
        if (is_inner) {
            entry = arena_copy(&sheet->arena, entry, sizeof *entry);
            entry->values = arena_alloc(&sheet->arena, sheet->series.count * sizeof *sums);
            keep_matches(sheet, &entry->children, &entry->child_count, entry->values);
        }
        if (is_inner ? !entry->child_count : !matches(sheet, entry))
            continue;
        kept[kept_count++] = entry;
        for (size_t series = 0; series < sheet->series.count; series++) {
            cost_add(&sums[series].self, entry->values[series].self);
            sums[series].kernel_period += entry->values[series].kernel_period;
            sums[series].user_period += entry->values[series].user_period;
        }
    }
    *rows = kept;
    *count = kept_count;
}

/* Relative percentages are of the Self that the search leaves, as in the text report. */
static void apply_search(struct sheet *sheet)
{
    const struct hists *hists = sheet->source->hists;
    struct yardstick *yardstick = &sheet->yardstick;
    sheet->rows = hists->rows;
    sheet->row_count = hists->row_count;
    sheet->totals =
        arena_copy(&sheet->arena, yardstick->relative ? hists->relative_totals : hists->totals,
                   sheet->series.count * sizeof *sheet->totals);
    if (!*sheet->search.pattern.text)
        return;
    struct hist_values *sums = arena_alloc(&sheet->arena, sheet->series.count * sizeof *sums);
    keep_matches(sheet, &sheet->rows, &sheet->row_count, sums);
    if (!yardstick->relative)
        return;
    for (size_t series = 0; series < sheet->series.count; series++)
        sheet->totals[series] = sums[series].self;
    yardstick->totals[DIFF_NEW] = sheet->totals[sheet->main_series];
    if (yardstick->scene->is_diff)
        yardstick->totals[DIFF_OLD] = sheet->totals[DIFF_OLD];
}

static void sort_entries(const struct sheet *sheet, entry_list *entries)
{
    const struct sheet_column *column = &sheet->columns.items[sheet->order_column];
    const struct hists *hists = sheet->source->hists;
    if (entries->count < 2)
        return;
    if (column->name.kind == SHEET_CHANGE) {
        diff_sort_rows(hists, entries->items, entries->count,
                       column->name.metric == METRIC_CHILDREN, sheet->yardstick.basis);
        return;
    }
    const struct hists_order order[] = {
        {column->name.kind == SHEET_KEY ? NULL : &metrics[column->name.metric], column->index,
         false},
        {&metrics[METRIC_OVERHEAD], sheet->main_series, false},
        {&metrics[METRIC_CHILDREN], sheet->main_series, false},
    };
    hists_sort_rows(hists, entries->items, entries->count, order, ARRAY_SIZE(order));
}

static void add_rows(struct sheet *sheet, struct hist_entry **all, size_t count)
{
    entry_list entries = {0};
    for (size_t i = 0; i < count; i++)
        if (share_of_entry(sheet, all[i]) >= sheet->yardstick.least_share)
            vec_push(&entries, all[i]);
    sort_entries(sheet, &entries);
    vec_each (entry, &entries) {
        struct sheet_row *row = arena_alloc(&sheet->tree.arena, sizeof *row);
        row->entry = *entry;
        uint64_t key =
            hash_bytes(row->entry->groups, sheet_key_count(sheet, row->entry) * sizeof(uint64_t));
        tree_add(&sheet->tree, key, row, NODE_ROW, row->entry->child_count || sheet->plan.chains);
    }
    vec_deinit(&entries);
}

struct sheet_row *sheet_row_of(const struct tree_node *node)
{
    while (node->kind != NODE_ROW)
        node = node->parent;
    return node->item;
}

struct chain *sheet_run_after(struct chains *chains, struct chain *chain)
{
    if (chain->self[DIFF_OLD].samples || chain->self[DIFF_NEW].samples)
        return NULL;
    chain_load(chains, chain);
    return chain->child_count == 1 ? chain->children : NULL;
}

static void add_branches(struct sheet *sheet, struct chains *chains, struct chain *chain)
{
    chain_load(chains, chain);
    for (uint32_t i = 0; i < chain->child_count; i++) {
        struct chain *child = &chain->children[i];
        if (yardstick_share(&sheet->yardstick, child->total) >= sheet->yardstick.least_share)
            tree_add(&sheet->tree, child->function, child, NODE_CHAIN, chain_goes_on(child));
    }
}

/* Returns the chain that the row stands for: its function's, or else the root. */
static struct chain *load_row_chains(struct sheet *sheet, struct sheet_row *row)
{
    const struct hists *hists = sheet->source->hists;
    enum call_direction direction =
        sheet->settings->toward_callees ? TOWARD_CALLEES : TOWARD_CALLERS;
    enum row_chains which = sheet->plan.children ? ROW_CHILDREN : ROW_SELF;
    struct call_tree *trees[DIFF_SIDES] = {0};
    trees[DIFF_NEW] =
        call_tree_of_row(hists, row->entry, sheet->main_series, which, direction, NULL);
    if (sheet->yardstick.scene->is_diff)
        trees[DIFF_OLD] = call_tree_of_row(hists, row->entry, DIFF_OLD, which, direction, NULL);
    row->chains = *vec_push(&sheet->chains, NEW(struct chains, 1));
    chains_init(row->chains, trees, direction);
    struct chain *root = &row->chains->root;
    chain_load(row->chains, root);
    bool starts_with_row =
        root->child_count == 1 && root->children->function == hists_row_function(hists, row->entry);
    return starts_with_row ? root->children : root;
}

static void load_children(void *context, struct tree *tree, struct tree_node *node)
{
    struct sheet *sheet = context;
    if (!node->parent) {
        add_rows(sheet, sheet->rows, sheet->row_count);
        return;
    }
    struct sheet_row *row = sheet_row_of(node);
    if (node->kind == NODE_ROW && row->entry->child_count) {
        add_rows(sheet, row->entry->children, row->entry->child_count);
    } else if (node->kind == NODE_ROW) {
        struct chain *start = load_row_chains(sheet, row);
        add_branches(sheet, row->chains, start);
    } else {
        struct chain *last = node->item;
        for (struct chain *next; (next = sheet_run_after(row->chains, last)); last = next)
            tree_add(tree, (uint64_t)next->depth << 32 | next->function, next, NODE_RUN, false);
        add_branches(sheet, row->chains, last);
    }
}

static bool is_worth_unfolding(void *context, struct tree_node *node)
{
    const struct sheet *sheet = context;
    double share = node->kind == NODE_ROW
                       ? share_of_entry(sheet, sheet_row_of(node)->entry)
                       : yardstick_share(&sheet->yardstick, ((struct chain *)node->item)->total);
    return share >= UNFOLD_ALL_SHARE;
}

static bool fill_source(struct sheet *sheet, struct job *job)
{
    const struct report_plan *plan = &sheet->plan;
    struct hists_request request = {
        .key_count = plan->key_count,
        .series = sheet->series.items,
        .series_count = sheet->series.count,
        .children = plan->children,
        .callchains = plan->chains,
        .hierarchy = plan->style.hierarchy,
        .branches = plan->style.mode == REPORT_BRANCHES,
    };
    memcpy(request.keys, plan->keys, sizeof request.keys);
    struct sheet_source *source = sheet->source;
    const struct scene *scene = source->scene;
    bool has_symbol = false;
    for (size_t key = 0; key < plan->key_count; key++)
        has_symbol |= plan->keys[key] == symbol_key;
    if (has_symbol && !source->ipc && !scene->is_diff && profile_has_branches(scene->profile) &&
        !(source->ipc = ipc_table_create(scene->selection, scene->series, job)))
        return false;
    source->hists = hists_create(scene->selection, &request, job);
    return source->hists;
}

void sheet_build(struct sheet *sheet, const struct tree_shape *shape, bool unfold_all,
                 struct job *job)
{
    if (!sheet->source->hists && !fill_source(sheet, job))
        return;
    job_begin_stage(job, "Sorting", 0);
    apply_search(sheet);
    sheet_choose_columns(sheet);
    tree_init(&sheet->tree, load_children, sheet);
    job_begin_stage(job, "Unfolding", 0);
    tree_take_shape(&sheet->tree, shape, job);
    if (unfold_all)
        tree_unfold_where(&sheet->tree, is_worth_unfolding, job);
    tree_update_rows(&sheet->tree);
    sheet_measure(sheet, MEASURED_ROWS);
}

static struct selected selected_by_entry(const struct sheet *sheet, const struct hist_entry *entry)
{
    struct selected selected = {NO_ID, NO_ID, NO_ID, 0};
    for (size_t i = sheet_key_count(sheet, entry); i-- > 0;) {
        const struct sort_key *key = sheet->plan.keys[i];
        if (key_groups_functions(key))
            selected.function = entry->groups[i];
        if (key == dso_key)
            selected.object_name_plus_one = entry->groups[i] + 1;
        if (key->level == KEY_FRAME && key->needs & NEEDS_ADDRESSES && !entry->child_count)
            selected.frame = entry->frame;
    }
    if (selected.function == NO_ID && !entry->child_count)
        selected.function = hists_row_function(sheet->source->hists, entry);
    return selected;
}

struct selected sheet_selected(const struct sheet *sheet, const struct tree_node *node)
{
    if (node->kind == NODE_ROW)
        return selected_by_entry(sheet, sheet_row_of(node)->entry);
    return (struct selected){((struct chain *)node->item)->function, NO_ID, NO_ID, 0};
}

static bool holds_function(const struct sheet *sheet, const struct hist_entry *entry,
                           function_id function)
{
    for (size_t i = 0; i < entry->child_count; i++)
        if (holds_function(sheet, entry->children[i], function))
            return true;
    return selected_by_entry(sheet, entry).function == function;
}

struct tree_node *sheet_find_function(struct sheet *sheet, function_id function)
{
    struct tree_node *node = &sheet->tree.root;
    while (!node->parent || sheet_selected(sheet, node).function != function) {
        tree_unfold(&sheet->tree, node);
        uint32_t i = 0;
        while (i < node->child_count &&
               !holds_function(sheet, sheet_row_of(&node->children[i])->entry, function))
            i++;
        if (i == node->child_count)
            return NULL;
        node = &node->children[i];
    }
    return node;
}
