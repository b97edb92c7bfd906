#include "print/text/report_rows.h"

#include "model/rows/hists_sort.h"

typedef VEC(struct hists_order) criteria;

/* In a group, a metric decides by the chosen member, and then by each of the others. */
static void add_criteria(const struct report_table *table, const struct row_column *column,
                         criteria *order)
{
    if (column->key)
        vec_push(order, {.index = column->index});
    if (column->metric && table->main_series)
        vec_push(order, {column->metric, table->main_series, false});
    for (size_t s = 0; column->metric && s < table->hists->request.series_count; s++)
        vec_push(order, {column->metric, s, false});
}

static criteria order_of_rows(const struct report_table *table)
{
    criteria order = {0};
    if (table->plan->question->order_by)
        add_criteria(table, &table->plan->lead, &order);
    vec_each (column, &table->plan->order)
        add_criteria(table, column, &order);
    return order;
}

typedef VEC(struct hist_entry *) row_list;

/* The rows of one level of the hierarchy, which may lie several keys below ROWS. */
static void gather_level(const struct row_plan *plan, struct hist_entry **rows, size_t count,
                         row_list *level)
{
    for (size_t i = 0; i < count; i++) {
        if (plan->hierarchy && plan->joined_keys >> rows[i]->depth & 1)
            gather_level(plan, rows[i]->children, rows[i]->child_count, level);
        else
            vec_push(level, rows[i]);
    }
}

static void list_rows(struct report_table *table, struct hist_entry **rows, size_t count,
                      const criteria *order)
{
    row_list level = {0};
    gather_level(table->plan, rows, count, &level);
    if (level.count)
        hists_sort_rows(table->hists, level.items, level.count, order->items, order->count);
    vec_each (row, &level) {
        vec_push(&table->rows, *row);
        if ((*row)->child_count)
            list_rows(table, (*row)->children, (*row)->child_count, order);
    }
    vec_deinit(&level);
}

/* The length of each row's longest chain, by the row's index. */
static uint32_t *longest_chains(const struct report_table *table)
{
    const struct call_forest *forest = &table->hists->forests[0];
    const struct call_node *nodes = forest->nodes;
    uint32_t *longest = NEW(uint32_t, table->hists->entry_count);
    uint32_t *lengths = NEW(uint32_t, forest->count);
    bool to_callees = table->plan->chains.order == ORDER_CALLER;
    for (uint32_t i = 0; i < forest->count; i++) {
        lengths[i] = nodes[i].parent == NO_ID ? 0 : lengths[nodes[i].parent] + 1;
        if (nodes[i].row != NO_ID && (!to_callees || nodes[i].self.samples))
            longest[nodes[i].row] = MAX(longest[nodes[i].row], lengths[i]);
    }
    memset(lengths, 0, forest->count * sizeof *lengths);
    for (uint32_t i = forest->count; to_callees && i-- > 0;) {
        if (nodes[i].parent != NO_ID)
            lengths[nodes[i].parent] = MAX(lengths[nodes[i].parent], lengths[i] + 1);
        if (nodes[i].row != NO_ID)
            longest[nodes[i].row] = MAX(longest[nodes[i].row], lengths[i]);
    }
    free(lengths);
    return longest;
}

struct tie {
    uint64_t run, command;
    int64_t rank;
    size_t place;
    struct hist_entry *row;
};

static int compare_ties(const void *left, const void *right)
{
    const struct tie *a = left;
    const struct tie *b = right;
    if (a->run != b->run)
        return COMPARE(a->run, b->run);
    if (a->command != b->command)
        return COMPARE(a->command, b->command);
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->place, b->place);
}

/* Among one command's rows with equal Children, those with longer chains come first, as in perf:
 * this puts callers before the functions that they call.
 */
static void put_callers_first(struct report_table *table, const struct metric *by)
{
    size_t count = table->rows.count;
    size_t series_count = table->hists->request.series_count;
    int command_key = hists_key_index(table->hists, comm_key);
    struct tie *places = NEW(struct tie, 2 * count);
    struct tie *ranked = places + count;
    uint32_t *longest = longest_chains(table);
    for (size_t i = 0, run = 0; i < count; i++) {
        struct hist_entry *row = table->rows.items[i];
        for (size_t s = 0; i && s < series_count; s++)
            run += by->value(&row->values[s]) != by->value(&places[i - 1].row->values[s]);
        places[i] = (struct tie){run, command_key < 0 ? 0 : row->groups[command_key], 0, i, row};
        ranked[i] = places[i];
        ranked[i].rank = table->plan->chains.order == ORDER_CALLER ? -(int64_t)longest[row->index]
                                                                   : longest[row->index];
    }
    qsort(places, count, sizeof *places, compare_ties);
    qsort(ranked, count, sizeof *ranked, compare_ties);
    for (size_t i = 0; i < count; i++)
        table->rows.items[places[i].place] = ranked[i].row;
    free(longest);
    free(places);
}

void report_table_list_rows(struct report_table *table)
{
    const struct hists *hists = table->hists;
    row_set_init(&table->found, hists, table->plan->question);
    table->totals = table->found.totals;
    criteria order = order_of_rows(table);
    list_rows(table, table->found.rows, table->found.count, &order);
    if (hists->request.callchains && order.count &&
        (order.items->metric == &metrics[METRIC_CHILDREN] ||
         order.items->metric == &metrics[METRIC_LATENCY_CHILDREN]))
        put_callers_first(table, order.items->metric);
    vec_deinit(&order);
}
