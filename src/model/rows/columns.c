#include "model/rows/columns.h"

#include "model/memory/type_keys.h"
#include "model/rows/extra_sums.h"
#include "model/rows/key_table.h"

#include <strings.h>

static void format_ipc(const struct derived_input *input, struct text *out)
{
    if (input->ipc && input->ipc->is_timed)
        text_printf(out, "%-5.2f [%5.1f%%]", input->ipc->ipc, input->ipc->coverage);
    else
        text_append(out, input->hists->request.branches ? "-" : "-      -");
}

static void format_predicted(const struct derived_input *input, struct text *out)
{
    struct history_counts all = history_row_counts(input->history, input->row);
    text_printf(out, "%.1f%%", percent_of(all.predicted, all.arrivals));
}

static void format_aborts(const struct derived_input *input, struct text *out)
{
    text_append_decimal(out, history_row_counts(input->history, input->row).aborted, 0, ' ');
}

static void format_cycles(const struct derived_input *input, struct text *out)
{
    struct history_counts all = history_row_counts(input->history, input->row);
    text_append_decimal(out, all.cycles / MAX(all.departures, 1), 0, ' ');
}

static void format_classes(const struct derived_input *input, struct text *out)
{
    enum breakdown by = input->column->by;
    for (unsigned class = 0; class < MAX_ACCESS_CLASSES; class ++) {
        if (!access_sum(&input->hists->sum_totals[input->series], by, class))
            continue;
        if (input->row)
            text_printf(out, " %5.1f%%",
                        percent_of(access_sum(&input->row->values[input->series], by, class),
                                   input->total_period));
        else
            text_printf(out, "%7s", access_class_name(by, class));
    }
}

void breakdown_heading(const struct derived_input *input, struct text *out)
{
    format_classes(input, out);
}

const struct derived_column derived_columns[] = {
    {"ipc_lbr", "IPC   [IPC Coverage]", false, format_ipc},
    {"callchain_branch_predicted", "Predicted", true, format_predicted},
    {"callchain_branch_abort", "Abort", true, format_aborts},
    {"callchain_branch_cycles", "Cycles", true, format_cycles},
    {"op", "Mem Op", false, format_classes, true, BY_OPERATION},
    {"cache", "Cache", false, format_classes, true, BY_CACHE},
    {"memory", "Memory", false, format_classes, true, BY_MEMORY},
    {"snoop", "Snoop", false, format_classes, true, BY_SNOOP},
    {"dtlb", "D-TLB", false, format_classes, true, BY_TLB},
    {0},
};

const struct derived_column *const ipc_column = &derived_columns[0];

bool column_find(const char *name, const struct key_finder *finder, struct row_column *column,
                 struct error *error)
{
    *column = (struct row_column){.metric = metric_find(name)};
    for (const struct derived_column *derived = derived_columns; derived->name; derived++)
        if (!strcasecmp(name, derived->name) && strcasecmp(name, "snoop"))
            column->derived = derived;
    if (column->metric || column->derived)
        return true;
    column->key = sort_key_find(name);
    /* `state` and `type` are first of all a tracepoint's fields. */
    if ((!column->key || column->key->needs & NEEDS_WAITS || is_type_key(column->key)) &&
        finder->find)
        column->key = finder->find(finder->context, name) ?: column->key;
    return column->key || error_set(error, "no sort key or column is called '%s'", name);
}

bool column_find_field(const char *name, bool of_accesses, struct row_column *column)
{
    *column = (struct row_column){.metric = metric_find_alias(name)};
    for (const struct derived_column *derived = derived_columns; derived->name; derived++)
        if (of_accesses && derived->is_breakdown && !strcasecmp(name, derived->name))
            column->derived = derived;
    return column->metric || column->derived;
}

void columns_list(struct text *out)
{
    const struct sort_key *key;
    for (size_t i = 0; (key = sort_key_at(i)); i++)
        text_printf(out, "%s ", key->name);
    for (size_t i = 0; i < METRICS; i++)
        text_printf(out, "%s ", metrics[i].name);
    text_append(out, "op cache memory dtlb ");
}
