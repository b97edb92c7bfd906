#include "print/export/export_samples.h"

#include "model/rows/sample_list.h"
#include "model/stacks/sample_stack.h"
#include "model/stacks/stack_roots.h"
#include "print/export/frame_source.h"
#include "print/export/quoting.h"

struct writer {
    const struct export_request *request;
    const struct profile *profile;
    struct table table;
    bool has_counts;
    struct intern_table frames; /* parallel to the next */
    VEC(uint32_t) labels;       /* in `strings`, escaped */
    struct intern_table objects;
    VEC(struct build_id) build_ids;
    struct string_pool strings;
    struct text folded;
};

static const char *label_of(struct writer *writer, frame_id id)
{
    uint32_t place = intern_u64(&writer->frames, id);
    if (place == writer->labels.count) {
        struct table *table = &writer->table;
        const struct frame *frame = profile_frame(writer->profile, id);
        frame_label(writer->profile, frame,
                    writer->request->lines ? frame_own_line(frame) : (struct source_line){0},
                    &table->raw);
        vec_push(&writer->labels,
                 string_pool_add(&writer->strings, table_escape(table, text_string(&table->raw))));
        text_clear(&table->raw);
    }
    return string_pool_get(&writer->strings, writer->labels.items[place]);
}

static void add_to_stack(struct writer *writer, const char *label, bool is_last)
{
    if (writer->table.syntax->names_each_cell) {
        text_append_json(&writer->table.line, label);
        text_append_char(&writer->table.line, is_last ? ']' : ',');
    } else {
        text_append_folded(&writer->folded, label);
        text_append(&writer->folded, is_last ? "" : ";");
    }
}

/* Outermost first: an array in JSON, and a folded stack in CSV. */
static void put_stack(struct writer *writer, const struct context *context, const frame_id *frames,
                      size_t count)
{
    struct table *table = &writer->table;
    enum stack_roots roots = writer->request->selection->roots;
    bool as_array = table->syntax->names_each_cell;
    text_append(table_next_cell(table), as_array ? "[" : "");
    if (roots > ROOTS_NONE) {
        stack_root_label(writer->profile, roots, context, &table->raw);
        add_to_stack(writer, table_escape(table, text_string(&table->raw)), false);
        text_clear(&table->raw);
    }
    while (count--)
        add_to_stack(writer, label_of(writer, frames[count]), !count);
    if (!as_array)
        text_append_csv(&table->line, text_string(&writer->folded));
    text_clear(&writer->folded);
}

static void put_build_id(struct writer *writer, struct object *object)
{
    uint32_t place = intern_u64(&writer->objects, (uintptr_t)object);
    if (place == writer->build_ids.count)
        vec_push(&writer->build_ids, object ? object_true_build_id(object) : (struct build_id){0});
    char text[BUILD_ID_TEXT_SIZE];
    table_put_string(&writer->table, build_id_format(&writer->build_ids.items[place], text));
}

static bool write_sample(struct writer *writer, sample_index sample)
{
    struct table *table = &writer->table;
    const struct profile *profile = writer->profile;
    const struct context *context = sample_context(profile, sample);
    const struct input *input = profile->inputs[context->input];
    const struct profile_event *event = &profile->events[context->event];
    struct cost cost = selection_sample_cost(writer->request->selection, sample);
    uint16_t cpu = profile->samples.cpu ? profile->samples.cpu[sample] : NO_CPU;
    uint64_t time = profile->samples.time[sample];
    bool has_time = time || event_has(event->recorded, SAMPLE_TIME);
    size_t depth;
    frame_id *frames = selection_stack(writer->request->selection, sample, &depth);
    const struct frame *leaf = profile_frame(profile, frames[0]);
    const struct function *function = profile_function(profile, leaf->function);

    table_put_string(table, input->name);
    table_put_string(table, event->name);
    table_put_number(table, time, has_time);
    table_put_string(table, profile_string(profile, context->comm));
    table_put_number(table, (uint64_t)context->pid, context->pid >= 0);
    table_put_number(table, (uint64_t)context->tid, context->tid >= 0);
    table_put_number(table, cpu, cpu != NO_CPU);
    table_put_number(table, cost.period, true);
    table_put_string(table, profile_string(profile, function->object_name));
    function_label(function, &table->raw);
    table_put_raw(table);
    put_stack(writer, context, frames, depth);
    if (writer->has_counts)
        table_put_number(table, cost.samples, true);
    if (writer->request->fleet) {
        table_put_string(table, writer->request->host ?: input->recording->features.hostname ?: "");
        put_build_id(writer, leaf->object);
        bool is_dated = has_time && export_time_of_day(input, time, &time);
        table_put_number(table, time, is_dated);
    }
    free(frames);
    return table_end_line(table);
}

void export_samples(const struct table_syntax *syntax, const struct export_request *request,
                    FILE *stream)
{
    static const char *const columns[] = {"file", "event",  "time_ns", "comm",   "pid",  "tid",
                                          "cpu",  "period", "dso",     "symbol", "stack"};
    static const char *const fleet_columns[] = {"host", "build_id", "unix_ns"};
    struct series series =
        request->series_count == 1 ? request->series[0] : (struct series){NO_ID, NO_ID};
    struct sample_list list;
    if (!sample_list_init(&list, request->selection, series, &(struct sample_match){0},
                          request->job))
        return;
    struct writer writer = {request, request->selection->profile, {syntax, stream}};
    table_add_columns(&writer.table, columns, ARRAY_SIZE(columns));
    /* Another tool's line may stand for many samples. */
    writer.has_counts = request->fleet;
    for (size_t i = 0; i < writer.profile->input_count; i++)
        writer.has_counts |= writer.profile->inputs[i]->imported_from != NULL;
    if (writer.has_counts)
        vec_push(&writer.table.columns, "count");
    if (request->fleet)
        table_add_columns(&writer.table, fleet_columns, ARRAY_SIZE(fleet_columns));
    table_write_heading(&writer.table);
    for (size_t i = 0; i < list.count; i++)
        if (!write_sample(&writer, list.samples[i]))
            break;
    table_deinit(&writer.table);
    intern_deinit(&writer.frames);
    vec_deinit(&writer.labels);
    intern_deinit(&writer.objects);
    vec_deinit(&writer.build_ids);
    string_pool_deinit(&writer.strings);
    text_deinit(&writer.folded);
    sample_list_deinit(&list);
}
