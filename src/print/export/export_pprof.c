#include "print/export/export_pprof.h"

#include "base/grouping.h"
#include "model/profile/labels.h"
#include "model/stacks/stack_roots.h"
#include "model/waiting/waits.h"
#include "print/export/pprof_code.h"

/* A sample type: a series' periods, or the number of its samples. */
struct column {
    uint32_t series;
    bool counts_samples;
};

struct writer {
    struct pprof_writer out;
    const struct stack_export *stacks;
    VEC(struct column) columns;
    struct string_pool type_names;
};

/* Either TEXT is set, or NUMBER is. */
typedef void label_taker(void *taker, const char *key, const char *text, int32_t number);

static void each_label(const struct profile *profile, const struct context *context,
                       label_taker *take, void *taker)
{
    take(taker, "comm", profile_string(profile, context->comm), 0);
    if (context->pid > 0)
        take(taker, "pid", NULL, context->pid);
    if (context->tid > 0)
        take(taker, "tid", NULL, context->tid);
    if (context->cause)
        take(taker, "state", wait_state_names[context_state(profile, context)], 0);
    labels_each (label, profile, context->labels) {
        const char *key = profile_string(profile, label->key);
        bool is_told = !strcmp(key, "comm") || (context->pid > 0 && !strcmp(key, "pid")) ||
                       (context->tid > 0 && !strcmp(key, "tid"));
        if (!is_told)
            take(taker, key, profile_string(profile, label->value), 0);
    }
}

static void spell_label(void *out, const char *key, const char *text, int32_t number)
{
    text_printf(out, "%zu %s %zu %s %d ", strlen(key), key, strlen(text ?: ""), text ?: "", number);
}

/* Samples with equal labels share a root. */
static void name_root(const struct profile *profile, const struct context *context,
                      struct text *out)
{
    each_label(profile, context, spell_label, out);
    if (profile->input_count > 1)
        stack_root_label(profile, ROOTS_THREAD, context, out);
}

struct label_list {
    struct pprof_writer *out;
    struct text fields;
};

static void put_label(void *taker, const char *key, const char *text, int32_t number)
{
    struct label_list *list = taker;
    struct pprof_writer *out = list->out;
    pprof_put_string(out, &out->part, LABEL_KEY, key);
    if (text)
        pprof_put_string(out, &out->part, LABEL_STRING, text);
    else
        pprof_put_number(&out->part, LABEL_NUMBER, (uint64_t)number);
    pprof_put_nested(&list->fields, SAMPLE_LABEL, &out->part);
}

static const struct profile_event *event_of(const struct stack_export *stacks, size_t series)
{
    return &stacks->profile->events[stacks->request.series[series].event];
}

static bool has_event(const struct stack_export *stacks, const char *name)
{
    for (size_t i = 0; i < stacks->request.series_count; i++)
        if (!strcmp(event_of(stacks, i)->name, name))
            return true;
    return false;
}

static bool is_clock(const struct profile_event *event)
{
    return event->counts_nanoseconds && (!strncmp(event->name, "cpu-clock", strlen("cpu-clock")) ||
                                         !strncmp(event->name, "task-clock", strlen("task-clock")));
}

/* Stores of profiles know CPU time as `cpu`, so the first clock takes that name. */
static const char *type_name(const struct stack_export *stacks, size_t series)
{
    const struct profile_event *event = event_of(stacks, series);
    if (!is_clock(event) || has_event(stacks, "cpu"))
        return event->name;
    while (series--)
        if (is_clock(event_of(stacks, series)))
            return event->name;
    return "cpu";
}

static void write_value_type(struct pprof_writer *out, unsigned field, const char *type,
                             const char *unit)
{
    pprof_put_string(out, &out->message, VALUE_TYPE, type);
    pprof_put_string(out, &out->message, VALUE_UNIT, unit ?: EVENT_UNIT_COUNT);
    pprof_end_message(out, field);
}

static void add_column(struct writer *writer, struct column column, const char *type,
                       const char *unit)
{
    vec_push(&writer->columns, column);
    write_value_type(&writer->out, PROFILE_SAMPLE_TYPE, type, unit);
}

/* Two events may have one name, but a type is chosen by its name. */
static const char *distinct_name(struct writer *writer, const char *name)
{
    struct text text = {0};
    text_append(&text, name);
    if (string_pool_find(&writer->type_names, name) != NO_ID)
        text_printf(&text, "#%zu", writer->columns.count + 1);
    uint32_t id = string_pool_add(&writer->type_names, text_string(&text));
    text_deinit(&text);
    return string_pool_get(&writer->type_names, id);
}

/* Go's compiler reads the type `samples`, so that counts those of a recorded event if there is one.
 * An import's types come out as they went in. */
static void write_types(struct writer *writer)
{
    const struct stack_export *stacks = writer->stacks;
    uint32_t count = (uint32_t)stacks->request.series_count;
    uint32_t counted = 0;
    while (counted < count && event_of(stacks, counted)->is_derived)
        counted++;
    counted %= count;
    if (!has_event(stacks, "samples"))
        add_column(writer, (struct column){counted, true}, "samples", NULL);
    for (uint32_t i = 0; i < count; i++) {
        const char *type = distinct_name(writer, type_name(stacks, i));
        add_column(writer, (struct column){i}, type, event_of(stacks, i)->unit);
        if (i == counted || stacks->profile->inputs[0]->imported_from)
            continue;
        char *name = xasprintf("%s_samples", type);
        add_column(writer, (struct column){i, true}, name, NULL);
        free(name);
    }
}

static void write_description(struct writer *writer)
{
    const struct stack_export *stacks = writer->stacks;
    struct pprof_writer *out = &writer->out;
    struct cost total = selection_total(stacks->request.selection, stacks->request.series[0], true);
    write_value_type(out, PROFILE_PERIOD_TYPE, type_name(stacks, 0), stacks->event->unit);
    pprof_put_number(&out->profile, PROFILE_PERIOD, total.period / MAX(total.samples, 1));
    pprof_put_string(out, &out->profile, PROFILE_DEFAULT_TYPE, type_name(stacks, 0));

    const struct profile *profile = stacks->profile;
    uint64_t start;
    if (profile->input_count > 1)
        return;
    pprof_put_number(&out->profile, PROFILE_DURATION, profile->last_time - profile->first_time);
    if (export_time_of_day(profile->inputs[0], profile->first_time, &start))
        pprof_put_number(&out->profile, PROFILE_TIME, start);
}

static struct grouping parts_by_node(const struct stack_export *stacks)
{
    uint32_t *nodes = NEW(uint32_t, stacks->parts.count);
    for (size_t i = 0; i < stacks->parts.count; i++)
        nodes[i] = stacks->parts.items[i].node;
    struct grouping grouping = grouping_of(nodes, stacks->parts.count, stacks->node_count);
    free(nodes);
    return grouping;
}

static void write_samples(struct writer *writer, const struct pprof_step *steps)
{
    const struct stack_export *stacks = writer->stacks;
    struct pprof_writer *out = &writer->out;
    struct grouping parts = parts_by_node(stacks);
    struct cost *costs = NEW(struct cost, stacks->request.series_count);
    struct label_list labels = {out};
    for (uint32_t i = 0; i < stacks->node_count && !ferror(out->stream); i++) {
        const struct export_node *node = &stacks->nodes[i];
        if (!node->depth) {
            context_id context = stacks->names.items[node->name].context;
            text_clear(&labels.fields);
            each_label(stacks->profile, &stacks->profile->contexts[context], put_label, &labels);
        }
        if (!node->self.samples)
            continue;
        for (uint32_t at = i; at != NO_ID && steps[at].location; at = steps[at].caller)
            pprof_put_varint(&out->part, steps[at].location);
        pprof_put_nested(&out->message, SAMPLE_LOCATIONS, &out->part);
        memset(costs, 0, stacks->request.series_count * sizeof *costs);
        for (uint32_t place = parts.starts[i]; place < parts.starts[i + 1]; place++) {
            const struct export_part *part = &stacks->parts.items[parts.members[place]];
            cost_add(&costs[part->series], part->cost);
        }
        vec_each (column, &writer->columns)
            pprof_put_number(&out->message, SAMPLE_VALUE,
                             column->counts_samples ? costs[column->series].samples
                                                    : costs[column->series].period);
        text_append_bytes(&out->message, labels.fields.bytes, labels.fields.length);
        pprof_end_message(out, PROFILE_SAMPLE);
    }
    text_deinit(&labels.fields);
    free(costs);
    grouping_deinit(&parts);
}

void export_pprof(const struct export_request *request, FILE *stream)
{
    /* An address has its inlined functions, also in a recording without stacks. */
    struct selection seen = *request->selection;
    seen.inlines_need_stacks = false;
    struct stack_request asked = {&seen,          request->series,        request->series_count,
                                  NAME_ADDRESSES, .name_root = name_root, .job = request->job};
    struct stack_export stacks;
    if (!stack_export_init(&stacks, &asked))
        return;
    struct writer writer = {.stacks = &stacks};
    pprof_writer_init(&writer.out, stream);
    write_types(&writer);
    write_description(&writer);
    struct pprof_step *steps = pprof_write_code(&writer.out, &stacks);
    write_samples(&writer, steps);
    pprof_writer_deinit(&writer.out);
    free(steps);
    vec_deinit(&writer.columns);
    string_pool_deinit(&writer.type_names);
    stack_export_deinit(&stacks);
}
