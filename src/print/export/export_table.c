#include "print/export/export_table.h"

#include "base/escape.h"
#include "model/rows/hists_sort.h"
#include "model/rows/sample_list.h"
#include "model/stacks/sample_stack.h"
#include "print/export/quoting.h"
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

static const struct function *function_of(const struct profile *profile, frame_id frame)
{
    return profile_function(profile, profile_frame(profile, frame)->function);
}

/* Outermost first: an array in JSON, and a folded stack in CSV. */
static void put_stack(struct table *table, const struct profile *profile, const frame_id *frames,
                      size_t count)
{
    bool as_array = table->syntax->names_each_cell;
    struct text *line = table_next_cell(table);
    struct text folded = {0};
    text_append(line, as_array ? "[" : "");
    while (count--) {
        function_label(function_of(profile, frames[count]), &table->raw);
        const char *label = table_escape(table, text_string(&table->raw));
        text_clear(&table->raw);
        if (as_array) {
            text_append_json(line, label);
            text_append_char(line, count ? ',' : ']');
        } else {
            text_append_folded(&folded, label);
            text_append(&folded, count ? ";" : "");
        }
    }
    if (!as_array)
        text_append_csv(line, text_string(&folded));
    text_deinit(&folded);
}

static bool write_sample(struct table *table, const struct selection *selection,
                         sample_index sample)
{
    const struct profile *profile = selection->profile;
    const struct samples *samples = &profile->samples;
    const struct bucket *bucket = &profile->buckets[samples->bucket[sample]];
    const struct context *context = &profile->contexts[bucket->context];
    const struct event *event = profile->events[context->event].recorded;
    uint16_t cpu = samples->cpu ? samples->cpu[sample] : NO_CPU;
    size_t depth;
    frame_id *frames = selection_stack(selection, sample, &depth);
    const struct function *leaf = function_of(profile, frames[0]);

    table_put_string(table, profile->inputs[context->input]->name);
    table_put_string(table, event->name);
    table_put_number(table, samples->time[sample], event_has(event, SAMPLE_TIME));
    table_put_string(table, profile_string(profile, context->comm));
    table_put_number(table, (uint64_t)context->pid, context->pid >= 0);
    table_put_number(table, (uint64_t)context->tid, context->tid >= 0);
    table_put_number(table, cpu, cpu != NO_CPU);
    table_put_number(table, selection_sample_cost(selection, sample).period, true);
    table_put_string(table, profile_string(profile, leaf->object_name));
    function_label(leaf, &table->raw);
    table_put_raw(table);
    put_stack(table, profile, frames, depth);
    free(frames);
    return table_end_line(table);
}

void export_samples(const struct table_syntax *syntax, const struct export_request *request,
                    FILE *stream)
{
    static const char *const columns[] = {"file", "event",  "time_ns", "comm",   "pid",  "tid",
                                          "cpu",  "period", "dso",     "symbol", "stack"};
    struct series series =
        request->series_count == 1 ? request->series[0] : (struct series){NO_ID, NO_ID};
    struct sample_list list;
    if (!sample_list_init(&list, request->selection, series, &(struct sample_match){0},
                          request->job))
        return;
    struct table table = {.syntax = syntax, .stream = stream};
    table_add_columns(&table, columns, ARRAY_SIZE(columns));
    table_write_heading(&table);
    for (size_t i = 0; i < list.count; i++)
        if (!write_sample(&table, request->selection, list.samples[i]))
            break;
    table_deinit(&table);
    sample_list_deinit(&list);
}
