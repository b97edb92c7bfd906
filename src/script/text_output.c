#include "script/text_output.h"

#include "base/escape.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

/* Small enough to stay in the CPU's cache. */
enum { BATCH_SIZE = 128 << 10 };

static bool write_failed(struct error *error)
{
    return error_set(error, "cannot write to standard output: %s", strerror(errno));
}

static bool write_from(struct text_output *output, size_t least, struct error *error)
{
    size_t size = output->pending.length;
    if (!size || size < least)
        return true;
    text_clear(&output->pending);
    return fwrite(output->pending.bytes, size, 1, stdout) || write_failed(error);
}

static bool print_sample(struct consumer *consumer, const struct full_sample *full,
                         struct error *error)
{
    struct text_output *output = (struct text_output *)consumer;
    format_sample(output->formatter, full, &output->pending);
    return write_from(output, output->batch_size, error);
}

static bool is_shown(const struct shown_records *shown, uint32_t type)
{
    const bool by_type[] = {
        [RECORD_COMM] = shown->tasks,
        [RECORD_FORK] = shown->tasks,
        [RECORD_EXIT] = shown->tasks,
        [RECORD_MMAP] = shown->mmaps,
        [RECORD_MMAP2] = shown->mmaps,
        [RECORD_SWITCH] = shown->switches,
        [RECORD_SWITCH_CPU_WIDE] = shown->switches,
        [RECORD_LOST] = shown->losses,
        [RECORD_NAMESPACES] = shown->namespaces,
        [RECORD_CGROUP] = shown->cgroups,
        [RECORD_KSYMBOL] = shown->bpf,
        [RECORD_BPF_EVENT] = shown->bpf,
    };
    return type < ARRAY_SIZE(by_type) ? by_type[type] : type == RECORD_AUXTRACE_ERROR;
}

static bool print_sideband(struct consumer *consumer, const struct sideband *record,
                           struct error *error)
{
    struct text_output *output = (struct text_output *)consumer;
    if (is_shown(&output->shown, record->type))
        format_sideband(output->formatter, record, &output->pending);
    return write_from(output, output->batch_size, error);
}

static bool print_round(struct consumer *consumer, const struct stat_count *counters, size_t count,
                        uint64_t time, struct error *error)
{
    struct text_output *output = (struct text_output *)consumer;
    struct text *out = &output->pending;
    if (!output->has_counter_heading)
        text_printf(out, "CPU %8s %15s %15s %15s %15s EVENT\n", "THREAD", "VAL", "ENA", "RUN",
                    "TIME");
    output->has_counter_heading = true;
    for (size_t i = 0; i < count; i++) {
        const struct stat_count *counter = &counters[i];
        text_printf(out, "%3d %8d %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " ",
                    counter->cpu, counter->thread, counter->value, counter->enabled,
                    counter->running, time);
        text_append_escaped(out, counter->event->name);
        text_append_char(out, '\n');
        if (!write_from(output, output->batch_size, error))
            return false;
    }
    return true;
}

static bool flush(struct consumer *consumer, struct error *error)
{
    return write_from((struct text_output *)consumer, 0, error) &&
           (!fflush(stdout) || write_failed(error));
}

void text_output_init(struct text_output *output, struct formatter *formatter,
                      struct shown_records shown, bool shared_stream)
{
    *output = (struct text_output){
        .consumer = {print_sample, print_sideband, print_round, flush},
        .formatter = formatter,
        .shown = shown,
        .batch_size = shared_stream ? 0 : BATCH_SIZE,
    };
}

void text_output_deinit(struct text_output *output)
{
    text_deinit(&output->pending);
}
