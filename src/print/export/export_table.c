#include "print/export/export_table.h"

#include "model/rows/hists_sort.h"
#include "print/text/layout.h"

static void put_cost(struct table *table, struct cost cost, struct cost total)
{
    table_put_number(table, cost.samples, true);
    table_put_number(table, cost.period, true);
    text_printf(table_next_cell(table), "%.4f", percent_of(cost.period, total.period));
}

static void write_rows(struct table *table, const struct export_request *request,
                       struct series series)
{
    const struct row_plan *plan = request->plan;
    struct hists_request rows = row_plan_request(plan, &series, 1);
    rows.children = true; /* its columns are fixed */
    struct hists *hists = hists_create(request->selection, &rows, request->job);
    if (!hists)
        return;
    const struct hists_order order[] = {{.metric = plan->lead.metric ?: &metrics[METRIC_OVERHEAD]},
                                        {.metric = &metrics[METRIC_OVERHEAD]},
                                        {.metric = &metrics[METRIC_CHILDREN]}};
    hists_sort(hists, order, ARRAY_SIZE(order));
    for (size_t i = 0; i < hists->row_count; i++) {
        const struct hist_entry *row = hists->rows[i];
        table_put_string(table, hists->profile->events[series.event].name);
        for (size_t key = 0; key < request->plan->key_count; key++) {
            hists_label(hists, row, key, &table->raw);
            table_put_raw(table);
        }
        put_cost(table, row->values->self, hists->totals[0]);
        put_cost(table, row->values->children, hists->totals[0]);
        if (!table_end_line(table))
            break;
    }
    hists_destroy(hists);
}

void export_rows(const struct table_syntax *syntax, const struct export_request *request,
                 FILE *stream)
{
    static const char *const costs[] = {"samples",          "period",          "percent",
                                        "children_samples", "children_period", "children_percent"};
    struct table table = {.syntax = syntax, .stream = stream};
    vec_push(&table.columns, "event");
    for (size_t i = 0; i < request->plan->key_count; i++)
        vec_push(&table.columns, request->plan->keys[i]->name);
    table_add_columns(&table, costs, ARRAY_SIZE(costs));
    table_write_heading(&table);
    for (size_t i = 0; i < request->series_count; i++)
        write_rows(&table, request, request->series[i]);
    table_deinit(&table);
}
