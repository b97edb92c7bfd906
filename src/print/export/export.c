#include "print/export/export.h"

#include "print/export/export_folded.h"
#include "print/export/export_pprof.h"
#include "print/export/export_samples.h"
#include "print/export/export_speedscope.h"
#include "print/export/export_svg.h"
#include "print/export/export_table.h"

const struct export_format export_formats[] = {
    {"folded", ".folded", .write_stacks = export_folded},
    {"pprof", ".pb.gz", .write_events = export_pprof, .is_binary = true},
    {"speedscope", ".json", .write_stacks = export_speedscope, .needs = NEEDS_SAMPLES},
    {"svg", ".svg", .write_stacks = export_svg},
    {"csv", ".csv", .table = &csv_syntax},
    {"jsonl", ".jsonl", .table = &jsonl_syntax},
    {0},
};

bool export_time_of_day(const struct input *input, uint64_t time, uint64_t *time_of_day)
{
    const struct features *features = &input->recording->features;
    *time_of_day = features_time_of_day(features, time);
    return features->clock.present;
}

void export_write(const struct export_format *format, const struct export_request *request,
                  FILE *stream)
{
    struct stack_request asked = stack_request_of(request);
    struct stack_export stacks;
    if (format->table && request->samples) {
        export_samples(format->table, request, stream);
    } else if (format->table) {
        export_rows(format->table, request, stream);
    } else if (format->write_events) {
        format->write_events(request, stream);
    } else if (stack_export_init(&stacks, &asked)) {
        format->write_stacks(&stacks, stream);
        stack_export_deinit(&stacks);
    }
}
