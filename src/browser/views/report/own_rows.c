#include "browser/views/report/own_rows.h"

#include "model/keys/basic_keys.h"
#include "model/stacks/library_calls.h"

struct hot_line {
    const char *label;
    uint64_t period;
};

struct own_rows {
    const struct scene *scene;
    struct call_forest *calls[DIFF_SIDES]; /* made when a row is first unfolded */
    VEC(struct hot_line) lines;            /* by function */
};

static bool rows_are_functions(const struct row_plan *plan)
{
    for (size_t i = 0; i < plan->key_count; i++)
        if (plan->keys[i]->level != KEY_FRAME || plan->keys[i]->needs & NEEDS_ADDRESSES)
            return false;
    return plan->mode == ROWS_OF_SAMPLES && row_plan_has_key(plan, symbol_key);
}

static void find_lines(struct own_rows *rows, const struct scene *scene, struct job *job)
{
    struct hists_request request = {.keys = {symbol_key, srcline_key},
                                    .key_count = 2,
                                    .series = &scene->series,
                                    .series_count = 1};
    struct hists *hists = hists_create(scene->selection, &request, job);
    if (!hists)
        return;
    for (uint32_t i = 0; i < hists->entry_count; i++) {
        const struct hist_entry *entry = &hists->entries[i];
        const char *file, *label = profile_string(scene->profile, (uint32_t)entry->groups[1]);
        unsigned line;
        if (!profile_source_line(scene->profile, entry->frame, &file, &line) || !line)
            continue;
        while (rows->lines.count <= entry->groups[0])
            vec_push(&rows->lines, {0});
        struct hot_line *best = &rows->lines.items[entry->groups[0]];
        if (!best->label ||
            (COMPARE(entry->values->self.period, best->period) ?: strcmp(best->label, label)) > 0)
            *best = (struct hot_line){label, entry->values->self.period};
    }
    hists_destroy(hists);
}

struct own_rows *own_rows_create(const struct scene *scene, const struct row_plan *plan,
                                 struct job *job)
{
    if (!filters_have(&scene->selection->filters, FILTER_OWN_CODE) || !rows_are_functions(plan))
        return NULL;
    struct own_rows *rows = NEW(struct own_rows, 1);
    rows->scene = scene;
    find_lines(rows, scene, job);
    if (!job_cancelled(job))
        return rows;
    own_rows_destroy(rows);
    return NULL;
}

void own_rows_destroy(struct own_rows *rows)
{
    if (!rows)
        return;
    for (int side = 0; side < DIFF_SIDES; side++)
        call_forest_destroy(rows->calls[side]);
    vec_deinit(&rows->lines);
    free(rows);
}

const char *own_rows_line(const struct own_rows *rows, function_id function)
{
    return rows && function < rows->lines.count ? rows->lines.items[function].label : NULL;
}

bool own_rows_calls(struct own_rows *rows, function_id function, struct chains *chains)
{
    if (!rows)
        return false;
    const struct scene *scene = rows->scene;
    if (!rows->calls[DIFF_NEW])
        rows->calls[DIFF_NEW] = library_calls_create(scene->selection, scene->series, NULL);
    if (!rows->calls[DIFF_OLD] && scene->is_diff)
        rows->calls[DIFF_OLD] = library_calls_create(scene->selection, scene->baseline, NULL);
    struct call_tree *trees[DIFF_SIDES] = {0};
    for (int side = 0; side < DIFF_SIDES; side++)
        if (rows->calls[side])
            trees[side] = call_tree_of_function(rows->calls[side], function, TOWARD_CALLEES);
    chains_init(chains, trees, TOWARD_CALLEES);
    chain_load(chains, &chains->root);
    if (chains->root.child_count && chain_goes_on(chains->root.children))
        return chains->are_library_calls = true;
    chains_deinit(chains);
    *chains = (struct chains){.runs = chains->runs};
    return false;
}
