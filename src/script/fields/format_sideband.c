#include "script/fields/format_sideband.h"

#include "base/escape.h"
#include "script/fields/sample_line.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { NAMESPACES_PER_LINE = 4 };

static void describe_mmap(const struct sideband *record, struct text *out)
{
    const struct sideband_mmap *map = &record->mmap;
    text_printf(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, map->pid, map->tid,
                map->start, map->length, map->file_offset);
    if (record->type == RECORD_MMAP) {
        text_printf(out, "]: %c ", record->misc & MISC_MMAP_DATA ? 'r' : 'x');
    } else {
        if (record->misc & MISC_MMAP_BUILD_ID) {
            text_append(out, " <");
            for (size_t i = 0; i < map->build_id_size; i++)
                text_append_hex(out, map->build_id[i], 2, '0');
            text_append_char(out, '>');
        } else {
            text_printf(out, " %02x:%02x %" PRIu64 " %" PRIu64, map->major, map->minor, map->inode,
                        map->generation);
        }
        text_printf(out, "]: %c%c%c%c ", map->prot & PROT_READ ? 'r' : '-',
                    map->prot & PROT_WRITE ? 'w' : '-', map->prot & PROT_EXEC ? 'x' : '-',
                    map->flags & MAP_SHARED ? 's' : 'p');
    }
    text_append_escaped(out, map->path);
}

static void describe_comm(const struct sideband *record, struct text *out)
{
    text_append(out, record->comm.exec ? " exec: " : ": ");
    text_append_escaped(out, record->comm.name);
    text_printf(out, ":%d/%d", record->comm.pid, record->comm.tid);
}

static void describe_task(const struct sideband *record, struct text *out)
{
    text_printf(out, "(%d:%d):(%d:%d)", record->task.pid, record->task.tid, record->task.ppid,
                record->task.ptid);
}

static void describe_switch(const struct sideband *record, struct text *out)
{
    bool leaves = record->context_switch.out;
    text_printf(out, " %-11s",
                !leaves                            ? "IN"
                : record->context_switch.preempted ? "OUT preempt"
                                                   : "OUT");
    if (record->type == RECORD_SWITCH_CPU_WIDE)
        text_printf(out, "  %s pid/tid: %5d/%-5d", leaves ? "next" : "prev",
                    record->context_switch.other_pid, record->context_switch.other_tid);
}

static void describe_lost(const struct sideband *record, struct text *out)
{
    text_printf(out, " lost %" PRIu64, record->lost.count);
}

static void describe_namespaces(const struct sideband *record, struct text *out)
{
    static const char *const names[] = {"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"};
    uint32_t count = record->namespaces.count;
    text_printf(out, " %d/%d - nr_namespaces: %u\n\t\t[", record->namespaces.pid,
                record->namespaces.tid, count);
    for (uint32_t i = 0; i < count; i++) {
        const struct namespace_link *link = &record->namespaces.links[i];
        text_printf(out, "%s%s%u/%s: %" PRIu64 "/%#" PRIx64, i ? ", " : "",
                    i && i % NAMESPACES_PER_LINE == 0 ? "\n\t\t " : "", i,
                    i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN", link->device, link->inode);
    }
    text_append_char(out, ']');
}

static void describe_cgroup(const struct sideband *record, struct text *out)
{
    text_printf(out, " cgroup: %" PRIu64 " ", record->cgroup.id);
    text_append_escaped(out, record->cgroup.path);
}

static void describe_ksymbol(const struct sideband *record, struct text *out)
{
    text_printf(out, " addr %" PRIx64 " len %u type %u flags 0x%x name ", record->ksymbol.address,
                record->ksymbol.length, record->ksymbol.type, record->ksymbol.flags);
    text_append_escaped(out, record->ksymbol.name);
}

static void describe_bpf(const struct sideband *record, struct text *out)
{
    text_printf(out, " type %u, flags %u, id %u", record->bpf.type, record->bpf.flags,
                record->bpf.id);
}

static void (*const describers[])(const struct sideband *record, struct text *out) = {
    [RECORD_MMAP] = describe_mmap,       [RECORD_MMAP2] = describe_mmap,
    [RECORD_COMM] = describe_comm,       [RECORD_FORK] = describe_task,
    [RECORD_EXIT] = describe_task,       [RECORD_LOST] = describe_lost,
    [RECORD_SWITCH] = describe_switch,   [RECORD_SWITCH_CPU_WIDE] = describe_switch,
    [RECORD_CGROUP] = describe_cgroup,   [RECORD_NAMESPACES] = describe_namespaces,
    [RECORD_KSYMBOL] = describe_ksymbol, [RECORD_BPF_EVENT] = describe_bpf,
};

static void describe_trace_error(const struct sideband *record, struct text *out)
{
    const __auto_type trouble = &record->auxtrace_error;
    text_printf(out, " %s error type %u", trouble->type == 1 ? "instruction trace" : "unknown AUX",
                trouble->type);
    if (trouble->time)
        text_printf(out, " time %" PRIu64 ".%09" PRIu64, trouble->time / BILLION,
                    trouble->time % BILLION);
    else
        text_append(out, " time 0");
    text_printf(out, " cpu %d pid %d tid %d ip %#" PRIx64 " code %u: ", trouble->cpu, trouble->pid,
                trouble->tid, trouble->ip, trouble->code);
    text_append_escaped(out, trouble->message);
    text_append_char(out, '\n');
}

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
}

void format_sideband(struct formatter *formatter, const struct sideband *record, struct text *out)
{
    if (record->type == RECORD_AUXTRACE_ERROR)
        describe_trace_error(record, out);
    if (record->type >= ARRAY_SIZE(describers) || !describers[record->type])
        return;
    if (record->event)
        append_origin(formatter, record, out);
    text_printf(out, "PERF_RECORD_%s", record_type_name(record->type));
    describers[record->type](record, out);
    text_append_char(out, '\n');
}
