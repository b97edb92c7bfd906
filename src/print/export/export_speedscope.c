#include "print/export/export_speedscope.h"

#include "base/escape.h"
#include "base/grouping.h"
#include "model/rows/sample_list.h"
#include "model/stacks/stack_roots.h"
#include "print/export/quoting.h"

/* It has no padding. */
struct thread_key {
    int32_t pid, tid;
    uint32_t input;
    uint32_t comm; /* where there is no tid */
};

struct thread {
    uint32_t number; /* in the order of their first samples */
    const struct context *context;
    uint64_t period;
};

struct writer {
    const struct stack_export *stacks;
    FILE *stream;
    struct sample_list list;
    VEC(struct thread) threads;
    struct grouping by_thread; /* of places in the list */
    VEC(uint32_t) path;
    struct text out;
};

static void find_threads(struct writer *writer)
{
    const struct selection *selection = writer->stacks->request.selection;
    struct intern_table keys = {0};
    uint32_t *numbers = NEW(uint32_t, writer->list.count);
    for (size_t i = 0; i < writer->list.count; i++) {
        sample_index sample = writer->list.samples[i];
        const struct context *context = sample_context(selection->profile, sample);
        struct thread_key key = {context->pid, context->tid, context->input,
                                 context->tid > 0 ? 0 : context->comm};
        numbers[i] = intern(&keys, &key, sizeof key);
        if (numbers[i] == writer->threads.count)
            vec_push(&writer->threads, {numbers[i], context});
        writer->threads.items[numbers[i]].period += selection_sample_cost(selection, sample).period;
    }
    writer->by_thread = grouping_of(numbers, writer->list.count, MAX(keys.count, 1));
    /* speedscope refuses a file without any profile. */
    if (!keys.count)
        vec_push(&writer->threads, {0});
    free(numbers);
    intern_deinit(&keys);
}

static int costliest_first(const void *left, const void *right)
{
    const struct thread *a = left;
    const struct thread *b = right;
    return COMPARE(b->period, a->period) ?: COMPARE(a->number, b->number);
}

static void append_frames(const struct stack_export *stacks, struct text *out)
{
    vec_each (name, &stacks->names) {
        text_append(out, name == stacks->names.items ? "{\"name\":" : ",\n{\"name\":");
        text_append_json(out, name->label);
        if (name->frame) {
            text_append(out, ",\"file\":");
            text_append_json(out, *name->line.file ? name->line.file : name->object);
        }
        if (*name->line.file && name->line.line)
            text_printf(out, ",\"line\":%u", name->line.line);
        text_append_char(out, '}');
    }
}

static void append_name(const struct stack_export *stacks, const struct context *context,
                        struct text *out)
{
    struct text raw = {0};
    struct text escaped = {0};
    if (context && stacks->profile->input_count > 1)
        text_printf(&raw, "%s: ", stacks->profile->inputs[context->input]->name);
    if (context) {
        stack_root_label(stacks->profile, context->tid > 0 ? ROOTS_THREAD : ROOTS_COMMAND, context,
                         &raw);
        text_append(&raw, ", ");
    }
    text_append(&raw, stacks->event->name);
    text_append_escaped(&escaped, text_string(&raw));
    text_append_json(out, text_string(&escaped));
    text_deinit(&raw);
    text_deinit(&escaped);
}

static void append_stack(struct writer *writer, sample_index sample)
{
    const struct stack_export *stacks = writer->stacks;
    for (uint32_t node = stacks->node_of_bucket[stacks->profile->samples.bucket[sample]];
         node != NO_ID; node = stacks->nodes[node].parent)
        vec_push(&writer->path, stacks->nodes[node].name);
    text_append_char(&writer->out, '[');
    while (writer->path.count--) {
        text_append_decimal(&writer->out, writer->path.items[writer->path.count], 0, ' ');
        text_append_char(&writer->out, writer->path.count ? ',' : ']');
    }
    writer->path.count = 0;
}

static void write_thread(struct writer *writer, const struct thread *thread)
{
    const struct stack_export *stacks = writer->stacks;
    struct text *out = &writer->out;
    text_append(out, "{\"type\":\"sampled\",\"name\":");
    append_name(stacks, thread->context, out);
    text_printf(out, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":%ju,\n\"samples\":[\n",
                stacks->event->counts_nanoseconds ? "nanoseconds"
                : stacks->event->counts_bytes     ? "bytes"
                                                  : "none",
                (uintmax_t)thread->period);
    size_t count;
    const uint32_t *places = grouping_members(&writer->by_thread, thread->number, &count);
    for (size_t i = 0; i < count && layout_flush(out, writer->stream); i++) {
        text_append(out, i ? ",\n" : "");
        append_stack(writer, writer->list.samples[places[i]]);
    }
    text_append(out, "],\n\"weights\":[");
    for (size_t i = 0; i < count; i++) {
        struct cost cost =
            selection_sample_cost(stacks->request.selection, writer->list.samples[places[i]]);
        text_append(out, i ? "," : "");
        text_append_decimal(out, cost.period, 0, ' ');
    }
    text_append(out, "]}");
}

void export_speedscope(const struct stack_export *stacks, FILE *stream)
{
    struct writer writer = {stacks, stream};
    if (!sample_list_init(&writer.list, stacks->request.selection, *stacks->request.series,
                          &(struct sample_match){0}, stacks->request.job))
        return;
    find_threads(&writer);
    vec_sort(&writer.threads, costliest_first);
    text_append(&writer.out,
                "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
                "\"exporter\":\"perfdrill\",\n\"shared\":{\"frames\":[\n");
    append_frames(stacks, &writer.out);
    text_append(&writer.out, "]},\n\"profiles\":[");
    vec_each (thread, &writer.threads) {
        text_append(&writer.out, thread == writer.threads.items ? "" : ",\n");
        write_thread(&writer, thread);
    }
    text_append(&writer.out, "]}\n");
    layout_flush(&writer.out, stream);

    sample_list_deinit(&writer.list);
    vec_deinit(&writer.threads);
    grouping_deinit(&writer.by_thread);
    vec_deinit(&writer.path);
    text_deinit(&writer.out);
}
