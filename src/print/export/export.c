#include "print/export/export.h"

#include "print/export/export_folded.h"
#include "print/export/export_pprof.h"
#include "print/export/export_speedscope.h"
#include "print/export/export_svg.h"
#include "print/export/export_table.h"

const struct export_format export_formats[] = {
    {"folded", ".folded", .write_stacks = export_folded},
    {"pprof", ".pb.gz", .write_stacks = export_pprof, .is_binary = true},
    {"speedscope", ".json", .write_stacks = export_speedscope},
    {"svg", ".svg", .write_stacks = export_svg},
    {"csv", ".csv", .table = &csv_syntax},
    {"jsonl", ".jsonl", .table = &jsonl_syntax},
    {0},
};

void export_write(const struct export_format *format, const struct export_request *request,
                  FILE *stream)
{
    struct stack_export stacks;
    if (format->table && request->samples) {
        export_samples(format->table, request, stream);
    } else if (format->table) {
        export_rows(format->table, request, stream);
    } else if (stack_export_init(&stacks, request)) {
        format->write_stacks(&stacks, stream);
        stack_export_deinit(&stacks);
    }
}
