#include "print/export/export_speedscope.h"

#include "base/escape.h"
#include "print/export/quoting.h"

struct writer {
    FILE *stream;
    struct text weights;
};

static void add_frame(const struct stack_export *stacks UNUSED, const struct export_node *node,
                      struct text *path)
{
    text_append_char(path, node->depth ? ',' : '[');
    text_append_decimal(path, node->name, 0, ' ');
}

static bool write_stack(void *context, struct text *path, struct cost cost)
{
    struct writer *writer = context;
    if (writer->weights.length) {
        text_append_char(&writer->weights, ',');
        fputs(",\n", writer->stream);
    }
    text_append_decimal(&writer->weights, cost.period, 0, ' ');
    text_append_char(path, ']');
    return layout_flush(path, writer->stream);
}

static void append_frames(const struct stack_export *stacks, struct text *out)
{
    vec_each (name, &stacks->names) {
        text_append(out, name == stacks->names.items ? "{\"name\":" : ",\n{\"name\":");
        text_append_json(out, name->label);
        if (name->function) {
            text_append(out, ",\"file\":");
            text_append_json(out, name->object);
        }
        text_append_char(out, '}');
    }
}

void export_speedscope(const struct stack_export *stacks, FILE *stream)
{
    struct text out = {0};
    struct text event = {0};
    text_append_escaped(&event, stacks->event->name);
    text_append(&out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\",\n"
                      "\"exporter\":\"perfdrill\",\n\"shared\":{\"frames\":[\n");
    append_frames(stacks, &out);
    text_append(&out, "]},\n\"profiles\":[{\"type\":\"sampled\",\"name\":");
    text_append_json(&out, text_string(&event));
    text_printf(&out, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":",
                stacks->event->counts_nanoseconds ? "nanoseconds" : "none");
    text_append_decimal(&out, stacks->total.period, 0, ' ');
    text_append(&out, ",\n\"samples\":[\n");
    layout_flush(&out, stream);

    struct writer writer = {.stream = stream};
    stack_export_each(stacks, &(struct stack_writer){add_frame, write_stack, &writer});
    fprintf(stream, "],\n\"weights\":[%s]}]}\n", text_string(&writer.weights));
    text_deinit(&writer.weights);
    text_deinit(&event);
    text_deinit(&out);
}
