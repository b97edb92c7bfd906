#include "browser/views/report/sheet.h"

#include "browser/views/report/sheet_columns.h"
#include "browser/views/report/sheet_waits.h"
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
    } else if (sheet->question.grouping != GROUP_NONE) {
        for (uint32_t event = leader; event < leader + profile->events[leader].members; event++)
            if (event != scene->series.event && profile->events[event].total.samples)
                vec_push(&sheet->series, {event, NO_ID});
    }
    sheet->main_series = sheet->series.count;
    vec_push(&sheet->series, scene->series);
    for (uint32_t run = 0; profile_compares_sets(profile) && run < profile->input_count; run++)
        vec_push(&sheet->series, {scene->series.event, run});
}

/* Whether the rows at the top are just those with the most Self. */
static bool is_led_by_self(const struct sheet *sheet)
{
    const struct row_column *lead = &sheet->plan.lead;
    const struct question *question = &sheet->question;
    return !question->fields && !lead->key &&
           (!lead->metric || lead->metric == &metrics[METRIC_OVERHEAD]) && !*question->search &&
           !question->exclude_other && sheet->yardstick.least_share <= 0 &&
           !scene_event(sheet->yardstick.scene)->is_derived;
}

static bool can_share_source(const struct sheet *sheet, const struct sheet *previous, size_t rows)
{
    if (sheet_is_partial(previous) && (!rows || rows > previous->source->leading_rows))
        return false;
    const struct row_plan *a = &sheet->plan;
    const struct row_plan *b = &previous->plan;
    return sheet->yardstick.scene == previous->yardstick.scene && a->key_count == b->key_count &&
           !memcmp(a->keys, b->keys, a->key_count * sizeof *a->keys) &&
           a->sum_count == b->sum_count && a->children == b->children && a->mode == b->mode &&
           a->hierarchy == b->hierarchy && sheet->series.count == previous->series.count;
}

struct sheet *sheet_create(struct browser *browser, const struct sheet *previous, size_t rows,
                           struct error *error)
{
    struct sheet *sheet = NEW(struct sheet, 1);
    sheet->question = question_copy(&browser->question);
    sheet->yardstick = yardstick_of(browser, browser->scene);
    function_search_init(&sheet->search, browser->profile, browser_search(browser));
    if (!screen_plan_init(&sheet->plan, &sheet->question, browser, error)) {
        sheet_destroy(sheet);
        return NULL;
    }
    choose_series(sheet, browser->scene);
    rows = is_led_by_self(sheet) ? rows : 0;
    if (previous && can_share_source(sheet, previous, rows)) {
        sheet->source = previous->source;
    } else {
        sheet->source = NEW(struct sheet_source, 1);
        sheet->source->scene = scene_hold(browser->scene);
        sheet->source->leading_rows = rows;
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
        own_rows_destroy(source->own);
        row_waits_destroy(source->waits);
        scene_release(source->scene);
        free(source);
    }
    vec_deinit(&sheet->chains);
    vec_deinit(&sheet->columns);
    vec_deinit(&sheet->series);
    tree_deinit(&sheet->tree);
    row_set_deinit(&sheet->found);
    function_search_deinit(&sheet->search);
    row_plan_deinit(&sheet->plan);
    question_deinit(&sheet->question);
    free(sheet);
}

size_t sheet_key_count(const struct sheet *sheet, const struct hist_entry *entry)
{
    return sheet->plan.hierarchy ? entry->depth + 1 : sheet->plan.key_count;
}

static double share_of_entry(const struct sheet *sheet, const struct hist_entry *entry)
{
    double share = 0;
    for (size_t i = 0; i < sheet->series.count; i++)
        share = fmax(share,
                     share_of(MAX(entry->values[i].self.period, entry->values[i].children.period),
                              sheet->found.totals[i].period));
    return share;
}

/* Relative percentages are of the Self that the search leaves, as in the text report. */
static void apply_search(struct sheet *sheet)
{
    struct yardstick *yardstick = &sheet->yardstick;
    row_set_init(&sheet->found, sheet->source->hists, &sheet->question);
    if (!yardstick->relative || !*sheet->question.search)
        return;
    yardstick->totals[DIFF_NEW] = sheet->found.totals[sheet->main_series];
    if (yardstick->scene->is_diff)
        yardstick->totals[DIFF_OLD] = sheet->found.totals[DIFF_OLD];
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
    if (!job_cancelled(sheet->building))
        sort_entries(sheet, &entries);
    vec_each (entry, &entries) {
        if (job_cancelled(sheet->building))
            break;
        struct sheet_row *row = arena_alloc(&sheet->tree.arena, sizeof *row);
        row->entry = *entry;
        uint64_t key =
            hash_bytes(row->entry->groups, sheet_key_count(sheet, row->entry) * sizeof(uint64_t));
        tree_add(&sheet->tree, key, row, NODE_ROW,
                 row->entry->child_count || sheet->plan.has_chains || sheet->source->own);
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

void sheet_turn_to(struct sheet *sheet, struct chains *chains)
{
    for (int side = 0; sheet->in_use && sheet->in_use != chains && side < DIFF_SIDES; side++)
        if (sheet->in_use->trees[side])
            call_tree_shed(sheet->in_use->trees[side]);
    sheet->in_use = chains;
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
    row->chains = *vec_push(&sheet->chains, NEW(struct chains, 1));
    sheet_turn_to(sheet, row->chains);
    row->chains->runs = sheet->yardstick.scene->runs;
    if (sheet_unfolds_to_libraries(sheet) &&
        own_rows_calls(sheet->source->own, hists_row_function(hists, row->entry), row->chains))
        return row->chains->root.children;
    enum call_direction direction =
        sheet->plan.chains.order == ORDER_CALLER ? TOWARD_CALLEES : TOWARD_CALLERS;
    enum row_chains which = sheet->plan.children ? ROW_CHILDREN : ROW_SELF;
    struct call_tree *trees[DIFF_SIDES] = {0};
    trees[DIFF_NEW] =
        call_tree_of_row(hists, row->entry, sheet->main_series, which, direction, NULL);
    if (sheet->yardstick.scene->is_diff)
        trees[DIFF_OLD] = call_tree_of_row(hists, row->entry, DIFF_OLD, which, direction, NULL);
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
        add_rows(sheet, sheet->found.rows, sheet->found.count);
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

static uint64_t name_node(void *context, const struct tree_node *node)
{
    const struct sheet *sheet = context;
    const struct profile *profile = sheet->source->scene->profile;
    if (node->kind != NODE_ROW)
        return hash_step(node->key >> 32,
                         function_mark(profile, ((struct chain *)node->item)->function));
    const struct hist_entry *entry = sheet_row_of(node)->entry;
    struct text label = {0};
    uint64_t name = hash_seed;
    for (size_t i = 0; i < sheet_key_count(sheet, entry); i++) {
        if (key_groups_functions(sheet->plan.keys[i])) {
            name = hash_step(name, function_mark(profile, (function_id)entry->groups[i]));
            continue;
        }
        text_clear(&label);
        hists_label(sheet->source->hists, entry, i, &label);
        name = hash_step(name, hash_bytes(text_string(&label), label.length));
    }
    text_deinit(&label);
    return name;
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
    const struct row_plan *plan = &sheet->plan;
    struct hists_request request = row_plan_request(plan, sheet->series.items, sheet->series.count);
    struct sheet_source *source = sheet->source;
    const struct scene *scene = source->scene;
    request.defers_chains = true;
    request.leading_rows = source->leading_rows;
    if (row_plan_has_key(plan, symbol_key) && !source->ipc && !scene->is_diff &&
        profile_has_branches(scene->profile) &&
        !(source->ipc = ipc_table_create(scene->selection, scene->series, job)))
        return false;
    source->own = source->own ?: own_rows_create(scene, plan, job);
    if (job_cancelled(job))
        return false;
    source->hists = hists_create(scene->selection, &request, job);
    return source->hists;
}

void sheet_build(struct sheet *sheet, const struct tree_shape *shape, bool unfold_all,
                 struct job *job)
{
    if (!sheet->source->hists && !fill_source(sheet, job))
        return;
    if (!sheet->source->waits && !sheet_find_waits(sheet, job))
        return;
    job_begin_stage(job, "Sorting", 0);
    apply_search(sheet);
    sheet_choose_columns(sheet);
    sheet->building = job;
    tree_init(&sheet->tree, load_children, sheet);
    sheet->building = NULL;
    if (job_cancelled(job))
        return;
    sheet->tree.name = name_node;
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
