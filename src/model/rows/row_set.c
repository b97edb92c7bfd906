#include "model/rows/row_set.h"

#include "base/pattern.h"

enum verdict { UNASKED, MISMATCH, MATCH };

struct search {
    struct row_set *set;
    struct pattern pattern;
    bool names_functions;
    int parent_key;        /* where rows without a parent are to go; or -1 */
    VEC(uint8_t) verdicts; /* by function */
    struct text label;
};

static const char *label_of(struct search *search, const struct hist_entry *row, size_t key)
{
    text_clear(&search->label);
    hists_label(search->set->hists, row, key, &search->label);
    return text_string(&search->label);
}

static bool function_matches(struct search *search, function_id function)
{
    while (search->verdicts.count <= function)
        vec_push(&search->verdicts, UNASKED);
    uint8_t *verdict = &search->verdicts.items[function];
    if (*verdict == UNASKED) {
        text_clear(&search->label);
        function_label(profile_function(search->set->hists->profile, function), &search->label);
        *verdict =
            pattern_matches(&search->pattern, text_string(&search->label)) ? MATCH : MISMATCH;
    }
    return *verdict == MATCH;
}

/* The search is for functions where the keys name any, and otherwise for whatever they name. */
static bool row_matches(struct search *search, const struct hist_entry *row)
{
    const struct hists_request *request = &search->set->hists->request;
    if (search->parent_key >= 0 && !strcmp(label_of(search, row, search->parent_key), "[other]"))
        return false;
    if (!*search->pattern.text)
        return true;
    for (size_t key = 0; key < request->key_count; key++) {
        if (search->names_functions ? key_groups_functions(request->keys[key]) &&
                                          function_matches(search, (function_id)row->groups[key])
                                    : pattern_matches(&search->pattern, label_of(search, row, key)))
            return true;
    }
    return false;
}

/* Replaces *ROWS by those that match, and adds their Self to SUMS. The inner rows of a hierarchy
 * are copied, to count only what is left under them. */
static void keep_matches(struct search *search, struct hist_entry ***rows, size_t *count,
                         struct hist_values *sums)
{
    struct arena *arena = &search->set->arena;
    size_t series_count = search->set->hists->request.series_count;
    struct hist_entry **kept = arena_alloc(arena, (*count + 1) * sizeof *kept);
    size_t kept_count = 0;
    for (size_t i = 0; i < *count; i++) {
        struct hist_entry *row = (*rows)[i];
        bool is_inner = row->child_count;
        if (is_inner) {
            row = arena_copy(arena, row, sizeof *row);
            row->values = arena_alloc(arena, series_count * sizeof *sums);
            keep_matches(search, &row->children, &row->child_count, row->values);
        }
        if (is_inner ? !row->child_count : !row_matches(search, row))
            continue;
        kept[kept_count++] = row;
        hists_add_values(search->set->hists, sums, row->values, arena);
    }
    *rows = kept;
    *count = kept_count;
}

static void narrow(struct row_set *set, const struct question *question)
{
    const struct hists_request *request = &set->hists->request;
    struct search search = {.set = set, .parent_key = -1};
    pattern_init(&search.pattern, question->search);
    for (size_t key = 0; key < request->key_count; key++) {
        search.names_functions |= key_groups_functions(request->keys[key]);
        if (question->exclude_other && !strcmp(request->keys[key]->name, "parent"))
            search.parent_key = (int)key;
    }
    struct hist_values *sums = arena_alloc(&set->arena, request->series_count * sizeof *sums);
    struct cost *kept = arena_alloc(&set->arena, request->series_count * sizeof *kept);
    keep_matches(&search, &set->rows, &set->count, sums);
    for (size_t series = 0; series < request->series_count; series++)
        kept[series] = sums[series].self;
    set->kept = kept;
    pattern_deinit(&search.pattern);
    vec_deinit(&search.verdicts);
    text_deinit(&search.label);
}

void row_set_init(struct row_set *set, const struct hists *hists, const struct question *question)
{
    *set = (struct row_set){.hists = hists,
                            .rows = hists->rows,
                            .count = hists->row_count,
                            .kept = hists->relative_totals};
    if (*question->search || question->exclude_other)
        narrow(set, question);
    set->totals = question->relative ? set->kept : hists->totals;
    if (!hists->request.sum_count)
        return;
    set->latencies = arena_alloc(&set->arena, hists->request.series_count * sizeof(uint64_t));
    for (size_t series = 0; series < hists->request.series_count; series++) {
        set->latencies[series] =
            question->relative ? 0 : hists->sum_totals[series].sums[SUM_LATENCY];
        for (size_t i = 0; question->relative && i < set->count; i++)
            set->latencies[series] += set->rows[i]->values[series].sums[SUM_LATENCY];
    }
}

void row_set_deinit(struct row_set *set)
{
    arena_deinit(&set->arena);
}
