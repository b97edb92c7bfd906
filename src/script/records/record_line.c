#include "script/records/record_line.h"

#include "base/escape.h"
#include "model/machine/place.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { NAMESPACES_PER_LINE = 4, POKED_BYTES_PER_LINE = 16, BILLION = 1000000000 };

struct subject {
    const struct input *input;
    const struct sideband *parsed;
    struct cursor *body;
};

/* Reads a field for each mark in LAYOUT: %u, %d and %b (one byte) in decimal, %U and %D for 64
 * bits, and %X for 64 bits in hex. It stops before a line for which the record is too short. */
static void append_layout(const char *layout, struct cursor *in, struct text *out)
{
    for (; *layout && (*layout != '\n' || cursor_left(in)); layout++) {
        char mark = (char)(*layout == '%' ? *++layout : 0);
        if (!mark)
            text_append_char(out, *layout);
        else if (mark == 'X')
            text_printf(out, "%#" PRIx64, cursor_u64(in));
        else if (mark == 'd' || mark == 'D')
            text_printf(out, "%" PRId64,
                        mark == 'd' ? (int32_t)cursor_u32(in) : (int64_t)cursor_u64(in));
        else
            text_append_decimal(out,
                                mark == 'U'   ? cursor_u64(in)
                                : mark == 'u' ? cursor_u32(in)
                                              : cursor_u8(in),
                                0, ' ');
    }
}

static void describe_mmap(const struct subject *subject, struct text *out)
{
    const struct sideband *record = subject->parsed;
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

static void describe_comm(const struct subject *subject, struct text *out)
{
    const struct sideband *record = subject->parsed;
    text_append(out, record->comm.exec ? " exec: " : ": ");
    text_append_escaped(out, record->comm.name);
    text_printf(out, ":%d/%d", record->comm.pid, record->comm.tid);
}

static void describe_task(const struct subject *subject, struct text *out)
{
    const struct sideband *record = subject->parsed;
    text_printf(out, "(%d:%d):(%d:%d)", record->task.pid, record->task.tid, record->task.ppid,
                record->task.ptid);
}

static void describe_switch(const struct subject *subject, struct text *out)
{
    const struct sideband *record = subject->parsed;
    bool leaves = record->context_switch.out;
    text_printf(out, " %-11s",
                !leaves                            ? "IN"
                : record->context_switch.preempted ? "OUT preempt"
                                                   : "OUT");
    if (record->type == RECORD_SWITCH_CPU_WIDE)
        text_printf(out, "  %s pid/tid: %5d/%-5d", leaves ? "next" : "prev",
                    record->context_switch.other_pid, record->context_switch.other_tid);
}

static void describe_lost(const struct subject *subject, struct text *out)
{
    const struct sideband *record = subject->parsed;
    if (record->type == RECORD_LOST)
        text_printf(out, ": id:%" PRIu64 ": lost:%" PRIu64, record->lost.id, record->lost.count);
    else
        text_printf(out, ": id:%" PRIu64 ": lost samples :%" PRIu64 "%s", record->id,
                    record->lost.count, record->misc & MISC_LOST_SAMPLES_BPF ? " (BPF)" : "");
}

static void describe_namespaces(const struct subject *subject, struct text *out)
{
    const struct sideband *record = subject->parsed;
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

static void describe_cgroup(const struct subject *subject, struct text *out)
{
    const struct sideband *record = subject->parsed;
    text_printf(out, " cgroup: %" PRIu64 " ", record->cgroup.id);
    text_append_escaped(out, record->cgroup.path);
}

static void describe_ksymbol(const struct subject *subject, struct text *out)
{
    const struct sideband *record = subject->parsed;
    text_printf(out, " addr %" PRIx64 " len %u type %u flags 0x%x name ", record->ksymbol.address,
                record->ksymbol.length, record->ksymbol.type, record->ksymbol.flags);
    text_append_escaped(out, record->ksymbol.name);
}

static void describe_bpf(const struct subject *subject, struct text *out)
{
    const struct sideband *record = subject->parsed;
    text_printf(out, " type %u, flags %u, id %u", record->bpf.type, record->bpf.flags,
                record->bpf.id);
}

void describe_trace_error(const struct sideband *record, struct text *out)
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
}

static void append_poked_bytes(const char *label, struct cursor *in, size_t count, struct text *out)
{
    for (size_t i = 0; i < count && cursor_left(in); i++) {
        if (i % POKED_BYTES_PER_LINE == 0)
            text_printf(out, "\n%15s bytes:", label);
        text_printf(out, " %02x", cursor_u8(in));
    }
}

static void describe_text_poke(const struct subject *subject, struct text *out)
{
    uint64_t address = cursor_u64(subject->body);
    unsigned old_size = cursor_u16(subject->body), new_size = cursor_u16(subject->body);
    struct thread_state thread =
        machine_thread(subject->input->machine, -1, -1, subject->parsed->moment);
    struct place place = place_named(thread_locate(&thread, CPUMODE_KERNEL, address, false, 0),
                                     CPUMODE_KERNEL, false);
    text_printf(out, " %" PRIx64 " ", address);
    if (place.symbol) {
        text_append_escaped(out, place_symbol_name(&place));
        place_append_symbol_offset(&place, out);
    }
    text_printf(out, " old len %u new len %u", old_size, new_size);
    append_poked_bytes("Old", subject->body, old_size, out);
    append_poked_bytes("New", subject->body, new_size, out);
}

static void describe_aux(const struct subject *subject, struct text *out)
{
    const __auto_type aux = &subject->parsed->aux;
    text_printf(out, " offset: %#" PRIx64 " size: %#" PRIx64 " flags: %#" PRIx64 " [", aux->offset,
                aux->size, aux->flags);
    for (unsigned bit = 0; bit < 4; bit++)
        if (aux->flags >> bit & 1)
            text_append_char(out, "TOPC"[bit]);
    text_append_char(out, ']');
}

static void describe_read(const struct subject *subject, struct text *out)
{
    const struct event *event = subject->parsed->event;
    int32_t pid = (int32_t)cursor_u32(subject->body), tid = (int32_t)cursor_u32(subject->body);
    text_printf(out, ": %d %d ", pid, tid);
    text_append_escaped(out, event ? event->name : "unknown");
    text_printf(out, " %" PRIu64, cursor_u64(subject->body));
    static const char *const labels[] = {"time enabled", "time running", "id", NULL, "lost"};
    for (size_t bit = 0; event && bit < ARRAY_SIZE(labels); bit++)
        if (labels[bit] && event->attr.read_format >> bit & 1)
            text_printf(out, "\n... %-12s : %" PRIu64, labels[bit], cursor_u64(subject->body));
}

static void describe_id_index(const struct subject *subject, struct text *out)
{
    uint64_t count = cursor_u64(subject->body);
    text_printf(out, " nr: %" PRIu64, count);
    for (; count && cursor_left(subject->body); count--)
        append_layout("\n ... id: %U  idx: %U  cpu: %D  tid: %D", subject->body, out);
}

static void describe_thread_map(const struct subject *subject, struct text *out)
{
    const __auto_type map = &subject->parsed->thread_map;
    text_printf(out, " nr: %u thread%s: ", map->count, map->count > 1 ? "s" : "");
    for (uint32_t i = 0; i < map->count; i++)
        text_printf(out, "%s%d", i ? ", " : "", (int)map->entries[i].pid);
}

static void append_cpus(const uint16_t *cpus, uint32_t count, struct text *out)
{
    for (uint32_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && cpus[last + 1] == cpus[last] + 1)
            last++;
        text_printf(out, "%s%d", first ? "," : "", (int16_t)cpus[first]);
        if (last > first)
            text_printf(out, "-%d", cpus[last]);
    }
}

static void describe_cpu_map(const struct subject *subject, struct text *out)
{
    text_append(out, ": ");
    append_cpus(subject->parsed->cpu_map.cpus, subject->parsed->cpu_map.count, out);
}

static void describe_event_update(const struct subject *subject, struct text *out)
{
    enum { UNIT, SCALE, NAME, CPUS };
    uint64_t kind = cursor_u64(subject->body), id = cursor_u64(subject->body);
    const struct event *event = recording_event_by_id(subject->input->recording, id);
    text_printf(out, "\n... id:    %" PRIu64, id);
    if (kind == UNIT || kind == NAME) {
        text_append(out, kind == UNIT ? "\n... unit:  " : "\n... name:  ");
        text_append_escaped(out, cursor_string(subject->body) ?: "");
    } else if (kind == SCALE) {
        uint64_t bits = cursor_u64(subject->body);
        double scale;
        memcpy(&scale, &bits, sizeof scale);
        text_printf(out, "\n... scale: %f", scale);
    } else if (kind == CPUS && event) {
        text_append(out, "\n... ");
        append_cpus(event->cpus, event->cpu_count, out);
    }
}

static void describe_feature(const struct subject *subject, struct text *out)
{
    uint64_t feature = cursor_u64(subject->body);
    if (feature && feature < FEATURE_COUNT)
        text_printf(out, ", %s", feature_name(feature));
}

/* Each is described by its function, or else has a layout. */
static const struct {
    void (*describe)(const struct subject *subject, struct text *out);
    const char *layout;
    bool reads_bytes; /* the function needs no parsed form */
} types[RECORD_TYPE_COUNT] = {
    [RECORD_MMAP] = {describe_mmap},
    [RECORD_MMAP2] = {describe_mmap},
    [RECORD_COMM] = {describe_comm},
    [RECORD_FORK] = {describe_task},
    [RECORD_EXIT] = {describe_task},
    [RECORD_LOST] = {describe_lost},
    [RECORD_LOST_SAMPLES] = {describe_lost},
    [RECORD_SWITCH] = {describe_switch},
    [RECORD_SWITCH_CPU_WIDE] = {describe_switch},
    [RECORD_CGROUP] = {describe_cgroup},
    [RECORD_NAMESPACES] = {describe_namespaces},
    [RECORD_KSYMBOL] = {describe_ksymbol},
    [RECORD_BPF_EVENT] = {describe_bpf},
    [RECORD_TEXT_POKE] = {describe_text_poke},
    [RECORD_AUX] = {describe_aux},
    [RECORD_READ] = {describe_read},
    [RECORD_THREAD_MAP] = {describe_thread_map},
    [RECORD_CPU_MAP] = {describe_cpu_map},
    [RECORD_ID_INDEX] = {describe_id_index},
    [RECORD_EVENT_UPDATE] = {describe_event_update, .reads_bytes = true},
    [RECORD_FEATURE] = {describe_feature, .reads_bytes = true},
    [RECORD_ITRACE_START] = {.layout = " pid: %u tid: %u"},
    [RECORD_AUX_OUTPUT_HW_ID] = {.layout = " hw_id: %X"},
    [RECORD_AUXTRACE_INFO] = {.layout = " type: %u"},
    [RECORD_AUXTRACE] = {.layout = " size: %X  offset: %X  ref: %X  idx: %u  tid: %d  cpu: %d"},
    [RECORD_STAT] = {.layout =
                         "\n... id %U, cpu %d, thread %d\n... value %U, enabled %U, running %U"},
    [RECORD_STAT_ROUND] = {.layout = "\n... type %U, time %U"},
    [RECORD_TIME_CONV] = {.layout = "\n... Time Shift      %U\n... Time Multiplier %U"
                                    "\n... Time Zero       %U\n... Time Cycles     %U"
                                    "\n... Time Mask       %X\n... Cap Time Zero   %b"
                                    "\n... Cap Time Short  %b"},
};

void describe_record(const struct input *input, const struct record *record,
                     const struct sideband *parsed, struct text *out)
{
    const char *name = record_type_name(record->type);
    text_printf(out, "PERF_RECORD_%s", name ?: "UNKNOWN");
    if (!name)
        return;
    struct cursor body = cursor_over(record->bytes + RECORD_HEADER_SIZE,
                                     record->size - RECORD_HEADER_SIZE, input->recording->swapped);
    const __auto_type type = &types[record->type];
    if (type->layout)
        append_layout(type->layout, &body, out);
    else if (parsed && record->type == RECORD_AUXTRACE_ERROR)
        describe_trace_error(parsed, out);
    else if (type->describe && (parsed || type->reads_bytes))
        type->describe(&(struct subject){input, parsed, &body}, out);
    else if (type->describe || record->type == RECORD_SAMPLE)
        text_append(out, ": malformed");
}
