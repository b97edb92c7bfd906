#include "model/rows/hists_sort.h"

#include "model/profile/function_order.h"

struct sorting {
    const struct hists *hists;
    const struct hists_order *order;
    size_t count;
};

/* What mostly decides a row's place, side by side, so that a comparison follows no pointer. */
struct sorted_row {
    uint64_t values[3];
    uint32_t rank; /* of its function, where that decides after the values; else NO_ID */
    struct hist_entry *row;
};

static int compare_by_key(const struct hists *hists, size_t key, const struct hist_entry *a,
                          const struct hist_entry *b)
{
    if (hists->request.hierarchy && key != a->depth)
        return 0;
    return sort_key_order(hists->request.keys[key], hists->profile, a->groups[key], b->groups[key]);
}

static int compare_rows(const struct hist_entry *a, const struct hist_entry *b,
                        const struct sorting *sorting)
{
    int order = 0;
    for (size_t i = 0; !order && i < sorting->count; i++) {
        const struct hists_order *by = &sorting->order[i];
        if (by->metric) {
            uint64_t of_a = by->metric->value(&a->values[by->index]);
            uint64_t of_b = by->metric->value(&b->values[by->index]);
            order = COMPARE(of_b, of_a);
        } else {
            order = compare_by_key(sorting->hists, by->index, a, b);
        }
        order = by->reversed ? -order : order;
    }
    for (size_t key = 0; !order && key < sorting->hists->request.key_count; key++)
        order = compare_by_key(sorting->hists, key, a, b);
    return order;
}

static int compare_sorted(const void *left, const void *right, void *sorting)
{
    const struct sorted_row *a = left;
    const struct sorted_row *b = right;
    int order = 0;
    for (size_t i = 0; !order && i < ARRAY_SIZE(a->values); i++)
        order = COMPARE(a->values[i], b->values[i]);
    if (!order && a->rank != NO_ID && b->rank != NO_ID)
        order = COMPARE(a->rank, b->rank);
    return order ?: compare_rows(a->row, b->row, sorting);
}

void hists_sort_rows(const struct hists *hists, struct hist_entry **rows, size_t row_count,
                     const struct hists_order *order, size_t count)
{
    if (row_count < 2)
        return;
    struct sorted_row *sorted = NEW(struct sorted_row, row_count);
    size_t leading = 0;
    while (leading < MIN(count, ARRAY_SIZE(sorted->values)) && order[leading].metric)
        leading++;
    bool then_by_name =
        leading == count && !hists->request.hierarchy && hists_key_index(hists, symbol_key) == 0;
    const struct function_ranks *ranks =
        then_by_name ? profile_function_ranks(hists->profile) : NULL;
    for (size_t i = 0; i < row_count; i++) {
        for (size_t by = 0; by < leading; by++) {
            uint64_t value = order[by].metric->value(&rows[i]->values[order[by].index]);
            sorted[i].values[by] = order[by].reversed ? value : ~value;
        }
        sorted[i].rank = function_rank(ranks, (function_id)rows[i]->groups[0]);
        sorted[i].row = rows[i];
    }
    qsort_r(sorted, row_count, sizeof *sorted, compare_sorted,
            &(struct sorting){hists, order, count});
    for (size_t i = 0; i < row_count; i++)
        rows[i] = sorted[i].row;
    free(sorted);
}

static void sort_level(struct hists *hists, struct hist_entry **rows, size_t row_count,
                       const struct hists_order *order, size_t count)
{
    hists_sort_rows(hists, rows, row_count, order, count);
    for (size_t i = 0; i < row_count; i++)
        sort_level(hists, rows[i]->children, rows[i]->child_count, order, count);
}

void hists_sort(struct hists *hists, const struct hists_order *order, size_t count)
{
    sort_level(hists, hists->rows, hists->row_count, order, count);
}
