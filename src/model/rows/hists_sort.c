#include "model/rows/hists_sort.h"

#include "model/profile/function_order.h"
#include "symbols/names/range_map.h"

enum { MANY_ROWS = 64, MAX_COLUMNS = 6, ROWS_PER_GROUP = 4 };

struct sorting {
    const struct hists *hists;
    const struct hists_order *order;
    size_t count;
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

static int compare_pointed(const void *left, const void *right, void *sorting)
{
    return compare_rows(*(struct hist_entry *const *)left, *(struct hist_entry *const *)right,
                        sorting);
}

struct key_ranking {
    const struct sort_key *key;
    const struct profile *profile;
    struct intern_table groups;
};

static int compare_groups(const void *left, const void *right, void *context)
{
    const struct key_ranking *ranking = context;
    const uint64_t *groups = ranking->groups.keys;
    return sort_key_order(ranking->key, ranking->profile, groups[*(const uint32_t *)left],
                          groups[*(const uint32_t *)right]);
}

/* Replaces a key's groups by their ranks, unless they are so many that it would gain nothing. */
static bool rank_groups(struct key_ranking *ranking, uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((values[i] = intern_u64(&ranking->groups, values[i])) > count / ROWS_PER_GROUP)
            return false;
    uint32_t distinct = ranking->groups.count;
    uint32_t *sorted = NEW(uint32_t, distinct), *ranks = NEW(uint32_t, distinct);
    for (uint32_t i = 0; i < distinct; i++)
        sorted[i] = i;
    qsort_r(sorted, distinct, sizeof *sorted, compare_groups, ranking);
    for (uint32_t i = 1; i < distinct; i++)
        ranks[sorted[i]] =
            ranks[sorted[i - 1]] + !!compare_groups(&sorted[i - 1], &sorted[i], ranking);
    for (size_t i = 0; i < count; i++)
        values[i] = ranks[values[i]];
    free(ranks);
    free(sorted);
    return true;
}

static bool rank_by_key(const struct hists *hists, size_t key, struct hist_entry **rows,
                        size_t count, uint64_t *values)
{
    struct key_ranking ranking = {hists->request.keys[key], hists->profile};
    if (hists->request.hierarchy && key != rows[0]->depth)
        return true;
    int shift = ranking.key->is_function_and_offset ? 32 : 0;
    const struct function_ranks *ranks =
        shift || ranking.key == symbol_key ? profile_function_ranks(hists->profile) : NULL;
    bool ranked = ranks;
    for (size_t i = 0; ranked && i < count; i++) {
        uint64_t group = rows[i]->groups[key];
        uint64_t rank = function_rank(ranks, (function_id)(group >> shift));
        values[i] = rank << shift | group % (1ULL << shift);
        ranked = rank != NO_ID;
    }
    if (ranked)
        return true;
    for (size_t i = 0; i < count; i++)
        values[i] = rows[i]->groups[key];
    ranked = rank_groups(&ranking, values, count);
    intern_deinit(&ranking.groups);
    return ranked;
}

/* Numbers that rise as BY orders the rows, or NULL. */
static uint64_t *column_for(const struct hists *hists, struct hists_order by,
                            struct hist_entry **rows, size_t count)
{
    uint64_t *values = NEW(uint64_t, count);
    for (size_t i = 0; by.metric && i < count; i++)
        values[i] = ~by.metric->value(&rows[i]->values[by.index]);
    if (!by.metric && !rank_by_key(hists, by.index, rows, count, values)) {
        free(values);
        return NULL;
    }
    for (size_t i = 0; by.reversed && i < count; i++)
        values[i] = ~values[i];
    return values;
}

static bool tie(uint64_t *const *columns, size_t count, uint32_t a, uint32_t b)
{
    while (count && columns[count - 1][a] == columns[count - 1][b])
        count--;
    return !count;
}

/* Comparing rows follows pointers and reads names. So the leading criteria become numbers, which
 * are sorted by their digits, and only rows that tie in all of those are compared. */
static void sort_many(struct sorting *sorting, struct hist_entry **rows, size_t row_count)
{
    const struct hists *hists = sorting->hists;
    uint64_t *columns[MAX_COLUMNS];
    size_t count = 0;
    for (; count < MIN(MAX_COLUMNS, sorting->count + hists->request.key_count); count++) {
        struct hists_order by = count < sorting->count
                                    ? sorting->order[count]
                                    : (struct hists_order){.index = count - sorting->count};
        if (!(columns[count] = column_for(hists, by, rows, row_count)))
            break;
    }
    range_list places = {NEW(struct range, row_count), row_count, row_count};
    for (size_t i = 0; i < row_count; i++)
        places.items[i].value = i;
    for (size_t column = count; column--;) {
        vec_each (place, &places)
            place->start = columns[column][place->value];
        ranges_sort(&places);
    }
    struct hist_entry **unsorted = NEW(struct hist_entry *, row_count);
    for (size_t i = 0; i < row_count; i++)
        unsorted[i] = rows[i];
    for (size_t first = 0, end = 0; first < row_count; first = end) {
        for (; end < row_count &&
               tie(columns, count, places.items[first].value, places.items[end].value);
             end++)
            rows[end] = unsorted[places.items[end].value];
        if (end - first > 1)
            qsort_r(rows + first, end - first, sizeof(struct hist_entry *), compare_pointed,
                    sorting);
    }
    while (count)
        free(columns[--count]);
    free(unsorted);
    vec_deinit(&places);
}

void hists_sort_rows(const struct hists *hists, struct hist_entry **rows, size_t row_count,
                     const struct hists_order *order, size_t count)
{
    struct sorting sorting = {hists, order, count};
    if (row_count >= MANY_ROWS)
        sort_many(&sorting, rows, row_count);
    else if (row_count > 1)
        qsort_r(rows, row_count, sizeof(struct hist_entry *), compare_pointed, &sorting);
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
