/* The report's frame: a table for each event or group, under perf's headings. */
#include "annotate/timing.h"
#include "base/escape.h"
#include "print/text/report_blocks.h"
#include "print/text/report_rows.h"
#include "print/text/report_table.h"

#include <inttypes.h>

/* The filters that, when they name one thing, make its column needless. */
static const struct {
    enum filter_kind kind;
    const struct sort_key *const *key;
} eliding_filters[] = {
    {FILTER_COMM, &comm_key}, {FILTER_DSO, &dso_key}, {FILTER_SYMBOL, &symbol_key}};

/* The one name that the filters let through for KEY, or NULL. */
static const char *only_name(const struct filters *filters, const struct sort_key *key)
{
    for (size_t i = 0; i < ARRAY_SIZE(eliding_filters); i++)
        vec_each (filter, &filters->list)
            if (*eliding_filters[i].key == key && filter->kind == eliding_filters[i].kind &&
                !strchr(filter->value, ','))
                return filter->value;
    return NULL;
}

static bool is_another_events_field(const struct report_table *table, size_t key)
{
    return table->plan->field_keys >> key & 1 && table->rows.count &&
           !strcmp(profile_string(table->hists->profile, table->rows.items[0]->groups[key]), "N/A");
}

static void elide_keys(struct report_table *table)
{
    const struct row_plan *plan = table->plan;
    for (size_t key = 0; key < plan->key_count && !plan->hierarchy; key++) {
        bool elided = only_name(&table->hists->selection->filters, plan->keys[key]) ||
                      is_another_events_field(table, key);
        /* With Children, the callers of the chosen samples have rows too. */
        for (size_t i = 1; elided && i < table->rows.count; i++)
            elided = table->rows.items[i]->groups[key] == table->rows.items[0]->groups[key];
        table->elided_keys |= (uint32_t)elided << key;
    }
    if (table->elided_keys == (1U << plan->key_count) - 1)
        table->elided_keys = 0;
}

static void append_preamble(const struct row_plan *plan, const struct selection *selection,
                            struct text *out)
{
    const struct profile *profile = selection->profile;
    for (size_t key = 0; key < plan->key_count; key++) {
        const char *name = only_name(&selection->filters, plan->keys[key]);
        if (name) {
            text_printf(out, "# %s: ", plan->keys[key]->name);
            text_append_escaped(out, name);
            text_append_char(out, '\n');
        }
    }
    uint64_t lost = 0;
    for (size_t i = 0; i < profile->input_count; i++)
        lost += profile->inputs[i]->recording->lost_samples;
    text_printf(out, "#\n# Total Lost Samples: %" PRIu64 "\n#\n", lost);
}

static void append_event_heading(const struct report_table *table, bool grouped, struct text *out)
{
    const struct hists *hists = table->hists;
    const struct row_plan *plan = table->plan;
    bool of_branches = hists->request.branches;
    struct cost all = {0, 0};
    for (size_t s = 0; s < hists->request.series_count; s++) {
        struct cost samples =
            selection_total(hists->selection, hists->request.series[s], plan->question->relative);
        all.samples += of_branches ? samples.samples : table->totals[s].samples;
        all.period +=
            plan->mode == ROWS_OF_BLOCKS ? table->totals[s].samples : table->totals[s].period;
    }
    const struct profile_event *events = hists->profile->events;
    text_append(out, "# Samples: ");
    layout_append_samples(out, all.samples);
    text_printf(out, " of event%s '", grouped ? "s" : "");
    layout_append_events(out, hists->profile, hists->request.series, hists->request.series_count,
                         grouped &&
                             events[events[hists->request.series->event].leader].members > 1);
    text_append_char(out, '\'');
    vec_each (filter, &hists->selection->filters.list) {
        if (filter->kind == FILTER_TIME) {
            text_append(out, " (time slices: ");
            text_append_escaped(out, filter->value);
            text_append_char(out, ')');
        }
    }
    if (plan->mode == ROWS_OF_ACCESSES) {
        text_printf(out, "\n# Total weight : %" PRIu64, all.period);
        text_append(out, *plan->sort ? "\n# Sort order   : " : "");
        text_append_escaped(out, plan->sort);
        text_append(out, *plan->sort && row_plan_shows(plan, ipc_column) ? ",ipc_null" : "");
    } else {
        text_printf(out, "\n# Event count (approx.): %" PRIu64, all.period);
    }
    vec_each (filter, &hists->selection->filters.list) {
        if (filter->kind == FILTER_SOCKET) {
            text_append(out, "\n# Processor Socket: ");
            text_append_escaped(out, filter->value);
        }
    }
    text_append(out, "\n#\n");
}

enum { TASKS_PER_ROUND = 64, BYTES_PER_ROUND = 16 << 20 };

/* Threads write runs of rows side by side, a round at a time. */
struct round {
    const struct report_table *table;
    atomic_size_t bytes;
    struct run {
        size_t next, end;
        struct text text;
    } runs[TASKS_PER_ROUND];
};

/* The graphs of deep stacks can fill the round early. Its first row is written even then. */
static void write_rows(void *context, size_t task, unsigned worker UNUSED)
{
    struct round *round = context;
    struct run run = round->runs[task]; /* its neighbours share its cache line */
    size_t counted = 0;
    while (run.next < run.end && (round->bytes < BYTES_PER_ROUND || (!task && !run.text.length))) {
        report_table_row(round->table, round->table->rows.items[run.next++], &run.text);
        if (run.text.length - counted > BYTES_PER_ROUND / TASKS_PER_ROUND) {
            round->bytes += run.text.length - counted;
            counted = run.text.length;
        }
    }
    round->runs[task] = run;
}

/* Prints rows from FIRST on, and returns the first that is left. */
static size_t print_round(const struct report_table *table, size_t first, FILE *out,
                          struct job *job)
{
    struct round round = {.table = table};
    size_t tasks = 0;
    for (size_t next = first; tasks < TASKS_PER_ROUND && next < table->rows.count; tasks++) {
        /* The first rows have the largest graphs, so runs start short. */
        size_t length = table->plan->has_chains ? MIN(1 + next / 128, 256) : 256;
        round.runs[tasks].next = next;
        round.runs[tasks].end = next = MIN(next + length, table->rows.count);
    }
    job_parallel(job, tasks, write_rows, &round);
    bool has_gap = false;
    for (struct run *run = round.runs; run < round.runs + tasks; run++) {
        if (!has_gap) {
            layout_flush(&run->text, out);
            first = run->next;
            has_gap = run->next < run->end;
        }
        text_deinit(&run->text);
    }
    return first;
}

static struct hists *create_hists(const struct row_plan *plan, const struct selection *selection,
                                  const series_list *series, struct job *job)
{
    struct hists_request request = row_plan_request(plan, series->items, series->count);
    request.callchains &= selection->profile->events[series->items->event].has_stacks;
    return hists_create(selection, &request, job);
}

/* The member of the group that --order-by names, or --group-sort-idx, or --event; or the first. */
static size_t main_series_of(const struct row_plan *plan, const series_list *series,
                             uint32_t first_event, uint32_t only)
{
    uint32_t wanted = plan->lead_member == NO_ID ? only : first_event + plan->lead_member;
    size_t index = plan->question->group_sort_index;
    if (index && plan->lead_member == NO_ID)
        return index < series->count ? index : 0;
    for (size_t s = 0; s < series->count; s++)
        if (series->items[s].event == wanted)
            return s;
    return 0;
}

/* A row of branches stands for the function of its last key that names one. */
static function_id function_of_row(const struct hists *hists, const struct hist_entry *row)
{
    for (size_t key = hists->request.key_count; key-- > 0;)
        if (key_groups_functions(hists->request.keys[key]))
            return (function_id)row->groups[key];
    return hists_row_function(hists, row);
}

static struct row_ipc *measure_ipc(const struct report_table *table, struct job *job)
{
    const struct hists *hists = table->hists;
    struct branches *branches = branches_create(hists->selection, hists->request.series[0], job);
    struct row_ipc *rows = NEW(struct row_ipc, hists->entry_count);
    struct intern_table functions = {0};
    VEC(struct row_ipc) known = {0};
    struct annotator annotator = {0};
    vec_each (row, &table->rows) {
        function_id function = function_of_row(hists, *row);
        if ((*row)->index == NO_ID || function == NO_ID || !report_row_is_shown(table, *row))
            continue;
        uint32_t id = intern_u64(&functions, function);
        if (id == known.count) {
            struct row_ipc *ipc = vec_push(&known, {0});
            ipc->is_timed = function_ipc(&annotator, hists->profile, branches, function, &ipc->ipc,
                                         &ipc->coverage);
        }
        rows[(*row)->index] = known.items[id];
    }
    annotator_deinit(&annotator);
    vec_deinit(&known);
    intern_deinit(&functions);
    branches_destroy(branches);
    return rows;
}

/* TABLE holds its plan, style, hists and main series. */
static void print_table(FILE *out, struct report_table table, bool grouped, struct job *job)
{
    const struct row_plan *plan = table.plan;
    const struct report_style *style = table.style;
    if (plan->mode == ROWS_WITH_HISTORY)
        table.history = history_trees_create(table.hists, plan->chains.order == ORDER_CALLER);
    report_table_list_rows(&table);
    elide_keys(&table);
    if (row_plan_shows(plan, ipc_column) && profile_may_be_timed(table.hists->profile))
        table.ipc = measure_ipc(&table, job);

    struct text text = {0};
    if (!style->quiet)
        append_event_heading(&table, grouped, &text);
    if (plan->mode == ROWS_OF_BLOCKS) {
        report_blocks(&table, &text);
        if (!table.rows.count && !style->quiet)
            text_append(
                &text, "# No blocks: they need symbols, and `perf record -b COMMAND` on a CPU that "
                       "times branches.\n");
    } else {
        report_table_measure(&table, job);
        if (!style->quiet)
            report_table_heading(&table, &text);
        layout_flush(&text, out);
        for (size_t next = 0; next < table.rows.count && !ferror(out);)
            next = print_round(&table, next, out, job);
    }
    text_append(&text, "\n\n");
    layout_flush(&text, out);
    text_deinit(&text);
    history_trees_destroy(table.history);
    free(table.ipc);
    free(table.widths);
    row_set_deinit(&table.found);
    vec_deinit(&table.rows);
    hists_destroy(table.hists);
}

/* Whether the profile's events are to be one group: asked for, and none was recorded. */
static bool groups_all(const struct question *question, const struct profile *profile)
{
    bool all = question->grouping == GROUP_ALL;
    for (size_t event = 0; event < profile->event_count; event++)
        all &= profile->events[event].members <= 1;
    return all;
}

void print_report(FILE *out, const struct row_plan *plan, const struct report_style *style,
                  const struct selection *selection, uint32_t only, struct job *job)
{
    const struct profile *profile = selection->profile;
    struct text text = {0};
    if (!style->quiet)
        append_preamble(plan, selection, &text);
    layout_flush(&text, out);
    text_deinit(&text);

    bool apart = plan->question->grouping == GROUP_NONE || plan->mode == ROWS_OF_BLOCKS;
    bool all = !apart && groups_all(plan->question, profile);
    series_list series = {0};
    for (uint32_t first = 0, end; first < profile->event_count; first = end) {
        end = first + 1;
        while (end < profile->event_count &&
               (all || (!apart && profile->events[end].leader == first)))
            end++;
        series.count = 0;
        for (uint32_t event = first; event < end; event++) {
            struct series one = {event, NO_ID};
            if (style->keep_empty || selection_total(selection, one, false).samples)
                vec_push(&series, one);
        }
        if (!series.count || (only != NO_ID && (only < first || only >= end)))
            continue;
        struct report_table table = {.plan = plan,
                                     .style = style,
                                     .hists = create_hists(plan, selection, &series, job),
                                     .main_series = main_series_of(plan, &series, first, only)};
        print_table(out, table, end - first > 1, job);
    }
    vec_deinit(&series);
    if (!style->quiet)
        fputs("#\n# (Tip: To explore this recording, run perfdrill on a terminal without "
              "--stdio)\n#\n",
              out);
}
