/* Sideband records are kept as they were written and parsed when asked for, which takes less than
 * half the memory. Where a record holds an array that cannot be used as it is, the array follows
 * the kept record in host form. */
#include "perfdata/store.h"

enum { WORD = sizeof(uint64_t), PROT_EXECUTABLE = 4, BPF_TAG_SIZE = 8 };

struct parse {
    struct cursor in;
    uint64_t *host; /* what follows the kept record */
    struct sideband *out;
};

static int32_t take_int(struct parse *parse)
{
    return (int32_t)cursor_u32(&parse->in);
}

/* An array of COUNT items of whole words. */
static const void *take_array(struct parse *parse, uint64_t count, size_t size,
                              uint32_t *kept_count)
{
    const uint64_t *host = parse->host + cursor_position(&parse->in) / WORD;
    const void *items = cursor_array(&parse->in, count, size);
    *kept_count = (uint32_t)count;
    return parse->in.swapped ? host : items;
}

static void parse_mmap(struct parse *parse)
{
    struct cursor *in = &parse->in;
    struct sideband_mmap *map = &parse->out->mmap;
    map->pid = take_int(parse);
    map->tid = take_int(parse);
    map->start = cursor_u64(in);
    map->length = cursor_u64(in);
    map->file_offset = cursor_u64(in);
    map->executable = !(parse->out->misc & MISC_MMAP_DATA);
    if (parse->out->type == RECORD_MMAP2) {
        if (parse->out->misc & MISC_MMAP_BUILD_ID) {
            uint8_t size = cursor_u8(in);
            map->build_id_size = MIN(size, BUILD_ID_MAX_SIZE);
            cursor_bytes(in, 3);
            map->build_id = cursor_bytes(in, BUILD_ID_MAX_SIZE);
        } else {
            map->major = cursor_u32(in);
            map->minor = cursor_u32(in);
            map->inode = cursor_u64(in);
            map->generation = cursor_u64(in);
        }
        map->prot = cursor_u32(in);
        map->flags = cursor_u32(in);
        /* perf leaves the protection out of some records that it makes up. */
        if (map->prot)
            map->executable = map->prot & PROT_EXECUTABLE;
    }
    map->path = cursor_string(in);
}

static void parse_comm(struct parse *parse)
{
    parse->out->comm.pid = take_int(parse);
    parse->out->comm.tid = take_int(parse);
    parse->out->comm.name = cursor_string(&parse->in);
    parse->out->comm.exec = parse->out->misc & MISC_COMM_EXEC;
}

static void parse_task(struct parse *parse)
{
    parse->out->task.pid = take_int(parse);
    parse->out->task.ppid = take_int(parse);
    parse->out->task.tid = take_int(parse);
    parse->out->task.ptid = take_int(parse);
    parse->out->task.time = cursor_u64(&parse->in);
}

static void parse_lost(struct parse *parse)
{
    if (parse->out->type == RECORD_LOST)
        parse->out->lost.id = cursor_u64(&parse->in);
    parse->out->lost.count = cursor_u64(&parse->in);
}

static void parse_throttle(struct parse *parse)
{
    parse->out->throttle.time = cursor_u64(&parse->in);
    parse->out->throttle.id = cursor_u64(&parse->in);
    parse->out->throttle.stream_id = cursor_u64(&parse->in);
}

static void parse_switch(struct parse *parse)
{
    struct sideband *out = parse->out;
    bool cpu_wide = out->type == RECORD_SWITCH_CPU_WIDE;
    out->context_switch.out = out->misc & MISC_SWITCH_OUT;
    out->context_switch.preempted = out->misc & MISC_SWITCH_OUT_PREEMPT;
    out->context_switch.other_pid = cpu_wide ? take_int(parse) : -1;
    out->context_switch.other_tid = cpu_wide ? take_int(parse) : -1;
}

static void parse_namespaces(struct parse *parse)
{
    struct sideband *out = parse->out;
    out->namespaces.pid = take_int(parse);
    out->namespaces.tid = take_int(parse);
    out->namespaces.links = take_array(parse, cursor_u64(&parse->in), sizeof(struct namespace_link),
                                       &out->namespaces.count);
}

static void parse_cgroup(struct parse *parse)
{
    parse->out->cgroup.id = cursor_u64(&parse->in);
    parse->out->cgroup.path = cursor_string(&parse->in);
}

static void parse_ksymbol(struct parse *parse)
{
    parse->out->ksymbol.address = cursor_u64(&parse->in);
    parse->out->ksymbol.length = cursor_u32(&parse->in);
    parse->out->ksymbol.type = cursor_u16(&parse->in);
    parse->out->ksymbol.flags = cursor_u16(&parse->in);
    parse->out->ksymbol.name = cursor_string(&parse->in);
}

static void parse_bpf(struct parse *parse)
{
    parse->out->bpf.type = cursor_u16(&parse->in);
    parse->out->bpf.flags = cursor_u16(&parse->in);
    parse->out->bpf.id = cursor_u32(&parse->in);
    parse->out->bpf.tag = cursor_bytes(&parse->in, BPF_TAG_SIZE);
}

static void parse_deferred(struct parse *parse)
{
    struct sideband *out = parse->out;
    out->deferred.cookie = cursor_u64(&parse->in);
    out->deferred.callchain = take_array(parse, cursor_u64(&parse->in), WORD, &out->deferred.count);
}

static void parse_aux(struct parse *parse)
{
    parse->out->aux.offset = cursor_u64(&parse->in);
    parse->out->aux.size = cursor_u64(&parse->in);
    parse->out->aux.flags = cursor_u64(&parse->in);
}

static void parse_itrace_start(struct parse *parse)
{
    parse->out->itrace_start.pid = take_int(parse);
    parse->out->itrace_start.tid = take_int(parse);
}

static void parse_auxtrace(struct parse *parse)
{
    struct sideband_auxtrace *trace = &parse->out->auxtrace;
    trace->size = cursor_u64(&parse->in);
    trace->offset = cursor_u64(&parse->in);
    trace->reference = cursor_u64(&parse->in);
    trace->index = cursor_u32(&parse->in);
    trace->tid = take_int(parse);
    trace->cpu = take_int(parse);
    trace->payload = parse->out->record.locator + parse->out->record.size;
}

static void parse_auxtrace_info(struct parse *parse)
{
    struct sideband *out = parse->out;
    out->auxtrace_info.type = cursor_u32(&parse->in);
    cursor_u32(&parse->in);
    out->auxtrace_info.words =
        take_array(parse, cursor_left(&parse->in) / WORD, WORD, &out->auxtrace_info.count);
}

static void parse_auxtrace_error(struct parse *parse)
{
    struct sideband *out = parse->out;
    out->auxtrace_error.type = cursor_u32(&parse->in);
    out->auxtrace_error.code = cursor_u32(&parse->in);
    out->auxtrace_error.cpu = take_int(parse);
    out->auxtrace_error.pid = take_int(parse);
    out->auxtrace_error.tid = take_int(parse);
    bool has_time = cursor_u32(&parse->in);
    out->auxtrace_error.ip = cursor_u64(&parse->in);
    out->auxtrace_error.time = has_time ? cursor_u64(&parse->in) : 0;
    out->auxtrace_error.message = cursor_string(&parse->in);
}

static void parse_thread_map(struct parse *parse)
{
    parse->out->thread_map.entries =
        take_array(parse, cursor_u64(&parse->in), sizeof(struct thread_map_entry),
                   &parse->out->thread_map.count);
}

static void parse_stat_config(struct parse *parse)
{
    parse->out->stat_config.terms =
        take_array(parse, cursor_u64(&parse->in), sizeof(struct stat_config_term),
                   &parse->out->stat_config.count);
}

static void parse_stat(struct parse *parse)
{
    parse->out->stat.id = cursor_u64(&parse->in);
    parse->out->stat.cpu_index = cursor_u32(&parse->in);
    parse->out->stat.thread_index = cursor_u32(&parse->in);
    parse->out->stat.value = cursor_u64(&parse->in);
    parse->out->stat.enabled = cursor_u64(&parse->in);
    parse->out->stat.running = cursor_u64(&parse->in);
}

static void parse_stat_round(struct parse *parse)
{
    parse->out->stat_round.type = cursor_u64(&parse->in);
    parse->out->stat_round.time = cursor_u64(&parse->in);
}

static void parse_cpu_map(struct parse *parse)
{
    parse->out->cpu_map.cpus =
        cpu_map_read(parse->in, (const uint16_t *)parse->host, &parse->out->cpu_map.count);
}

static const struct {
    void (*parse)(struct parse *parse);
    bool has_words; /* an array of them */
} layouts[RECORD_TYPE_COUNT] = {
    [RECORD_MMAP] = {parse_mmap, false},
    [RECORD_MMAP2] = {parse_mmap, false},
    [RECORD_COMM] = {parse_comm, false},
    [RECORD_FORK] = {parse_task, false},
    [RECORD_EXIT] = {parse_task, false},
    [RECORD_LOST] = {parse_lost, false},
    [RECORD_LOST_SAMPLES] = {parse_lost, false},
    [RECORD_THROTTLE] = {parse_throttle, false},
    [RECORD_UNTHROTTLE] = {parse_throttle, false},
    [RECORD_SWITCH] = {parse_switch, false},
    [RECORD_SWITCH_CPU_WIDE] = {parse_switch, false},
    [RECORD_NAMESPACES] = {parse_namespaces, true},
    [RECORD_CGROUP] = {parse_cgroup, false},
    [RECORD_KSYMBOL] = {parse_ksymbol, false},
    [RECORD_BPF_EVENT] = {parse_bpf, false},
    [RECORD_CALLCHAIN_DEFERRED] = {parse_deferred, true},
    [RECORD_AUX] = {parse_aux, false},
    [RECORD_ITRACE_START] = {parse_itrace_start, false},
    [RECORD_AUXTRACE] = {parse_auxtrace, false},
    [RECORD_AUXTRACE_INFO] = {parse_auxtrace_info, true},
    [RECORD_AUXTRACE_ERROR] = {parse_auxtrace_error, false},
    [RECORD_THREAD_MAP] = {parse_thread_map, true},
    [RECORD_CPU_MAP] = {parse_cpu_map, false},
    [RECORD_STAT_CONFIG] = {parse_stat_config, true},
    [RECORD_STAT] = {parse_stat, false},
    [RECORD_STAT_ROUND] = {parse_stat_round, false},
};

const uint8_t *sideband_keep(const struct recording *recording, const struct record *record,
                             struct arena *arena)
{
    size_t size = roundup(record->size, WORD), extra = 0;
    if (record->type == RECORD_CPU_MAP)
        extra = size * CPU_MAP_EXPANSION;
    else if (recording->swapped && layouts[record->type].has_words)
        extra = size;
    uint8_t *kept = memcpy(arena_alloc(arena, size + extra), record->bytes, record->size);
    struct record copy = record_at(kept, recording->swapped, 0);
    if (copy.type != record->type || copy.size != record->size)
        return NULL;

    uint64_t *host = (uint64_t *)(kept + size);
    if (record->type == RECORD_CPU_MAP) {
        cpu_map_expand(record_body(&copy, recording->swapped), (uint16_t *)host);
        return kept;
    }
    for (size_t i = 0; i < extra / WORD; i++) {
        /* A thread map's entries, from the third word on, are a number and two words of text. */
        bool is_text = record->type == RECORD_THREAD_MAP && i % 3 != 2;
        host[i] = load_u64(kept + i * WORD, !is_text);
    }
    return kept;
}

static void parse_sample_id(const struct recording *recording, struct sideband *out)
{
    const struct record *record = &out->record;
    const uint8_t *end = record->bytes + record->size;
    size_t body_size = record->size - RECORD_HEADER_SIZE;
    size_t id_at = recording->store->id_end_offset;
    if (id_at && id_at <= body_size) {
        const struct event *owner =
            recording_event_by_id(recording, load_u64(end - id_at, recording->swapped));
        out->event = owner ? owner : out->event;
    }
    size_t size = out->event->sample_id_size;
    if (!size || size > body_size)
        return;
    struct cursor in = cursor_over(end - size, size, recording->swapped);
    uint64_t type = out->event->attr.sample_type;
    if (type & SAMPLE_TID) {
        out->pid = (int32_t)cursor_u32(&in);
        out->tid = (int32_t)cursor_u32(&in);
    }
    if (type & SAMPLE_TIME)
        out->time = time_or_zero(cursor_u64(&in));
    if (type & SAMPLE_ID)
        out->id = cursor_u64(&in);
    if (type & SAMPLE_STREAM_ID)
        cursor_u64(&in);
    if (type & SAMPLE_CPU) {
        out->cpu = (int32_t)cursor_u32(&in);
        cursor_u32(&in);
    }
    if (type & SAMPLE_IDENTIFIER)
        out->id = cursor_u64(&in);
}

bool sideband_parse(const struct recording *recording, const uint8_t *kept, uint64_t locator,
                    struct sideband *sideband)
{
    struct record record = record_at(kept, recording->swapped, locator);
    memset(sideband, 0, sizeof *sideband);
    sideband->type = record.type;
    sideband->misc = record.misc;
    sideband->cpumode = record.misc & MISC_CPUMODE_MASK;
    sideband->record = record;
    sideband->event = recording->events.count ? recording->events.items[0] : NULL;
    sideband->pid = sideband->tid = sideband->cpu = -1;
    if (record.type < RECORD_ATTR && sideband->event)
        parse_sample_id(recording, sideband);
    sideband->moment = (struct moment){recording->ordered_by_time ? sideband->time : 0, locator};

    struct parse parse = {record_body(&record, recording->swapped),
                          (uint64_t *)(kept + roundup(record.size, WORD)), sideband};
    if (layouts[record.type].parse)
        layouts[record.type].parse(&parse);
    return !parse.in.failed;
}
