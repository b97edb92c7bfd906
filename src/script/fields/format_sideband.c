#include "script/fields/format_sideband.h"

#include "script/fields/sample_line.h"
#include "script/records/record_line.h"

#include <inttypes.h>

/* The thread that a record is about, which need not be the one that caused it. */
static struct thread_state subject_of(const struct machine *machine, const struct sideband *record)
{
    int32_t pid = record->pid, tid = record->tid;
    if (record->type == RECORD_COMM) {
        pid = record->comm.pid;
        tid = record->comm.tid;
    } else if (record->type == RECORD_FORK || record->type == RECORD_EXIT) {
        pid = record->task.pid;
        tid = record->task.tid;
    } else if (record->type == RECORD_MMAP || record->type == RECORD_MMAP2) {
        pid = record->mmap.pid;
        tid = record->mmap.tid;
    } else if (record->type == RECORD_NAMESPACES) {
        pid = record->namespaces.pid;
        tid = record->namespaces.tid;
    }
    struct moment after = {record->moment.time, record->moment.locator + 1};
    return machine_thread(machine, pid, tid, after);
}

/* The stack that earlier samples lack, as that of a sample of its own. */
static void append_deferred_chain(const struct sample_line *line, const struct sideband *record)
{
    text_printf(line->out, "DEFERRED CALLCHAIN [cookie: %" PRIx64 "]", record->deferred.cookie);
    if (line->with_stack)
        append_fields(line, FIELD(IP));
    line->formatter->health = (struct health_sample){0};
}

static void append_origin(struct formatter *formatter, const struct sideband *record,
                          struct text *out)
{
    const struct event *event = record->event;
    struct sample origin = {.event = event,
                            .time = record->time,
                            .misc = record->misc,
                            .pid = record->pid,
                            .tid = record->tid,
                            .cpu = record->cpu};
    struct full_sample full = {&origin, subject_of(formatter->input->machine, record),
                               formatter->input};
    if (!event_flag(event, ATTR_SAMPLE_ID_ALL)) {
        origin.pid = full.thread.pid;
        origin.tid = full.thread.tid;
        origin.cpu = 0;
        if (record->type == RECORD_FORK || record->type == RECORD_EXIT)
            origin.time = record->task.time;
    }
    const struct event_layout *layout = formatter_layout(formatter, event);
    struct sample_line line = {formatter,          &full,        &origin, layout->fields,
                               layout->with_stack, record->type, out,     out->length};
    append_fields(&line, line.fields & (FIELD(PERIOD) - 1));
    if (record->type == RECORD_CALLCHAIN_DEFERRED) {
        origin.cpumode = CPUMODE_USER;
        origin.callchain = record->deferred.callchain;
        origin.callchain_count = record->deferred.count;
        origin.ip = origin.callchain_count > 1 ? origin.callchain[1] : 0;
        append_deferred_chain(&line, record);
    }
}

void format_sideband(struct formatter *formatter, const struct sideband *record, struct text *out)
{
    if (record->type == RECORD_AUXTRACE_ERROR)
        describe_trace_error(record, out);
    else if (record->event)
        append_origin(formatter, record, out);
    if (record->type == RECORD_LOST)
        text_printf(out, "PERF_RECORD_LOST lost %" PRIu64, record->lost.count);
    else if (record->type != RECORD_AUXTRACE_ERROR && record->type != RECORD_CALLCHAIN_DEFERRED)
        describe_record(formatter->input, &record->record, record, out);
    text_append_char(out, '\n');
}
