#include "base/text.h"
#include "perfdata/store.h"

#include <fnmatch.h>

enum { MAX_CPUS = 1 << 16 };

const char *feature_string(struct cursor *cursor)
{
    uint32_t size = cursor_u32(cursor);
    const char *string = cursor_bytes(cursor, size);
    if (string && size && !memchr(string, '\0', size))
        string = cursor_fail(cursor);
    return string && size ? string : "";
}

const char *features_pmu_name(const struct features *features, uint32_t type)
{
    uint32_t index = intern_find_u64(&features->pmu_types, type);
    return index == NO_ID ? NULL : features->pmus.items[index].name;
}

bool features_have_word(const struct features *features, const char *pattern)
{
    vec_each (word, &features->command_line)
        if (!fnmatch(pattern, *word, 0))
            return true;
    return false;
}

static void parse_cpu_counts(struct recording *recording, struct cursor *in)
{
    recording->features.cpus_available = cursor_u32(in);
    recording->features.cpus_online = cursor_u32(in);
}

static void parse_total_memory(struct recording *recording, struct cursor *in)
{
    recording->features.total_memory_kb = cursor_u64(in);
}

static void parse_command_line(struct recording *recording, struct cursor *in)
{
    feature_each (in)
        vec_push(&recording->features.command_line, feature_string(in));
}

static void parse_build_id(struct recording *recording, struct cursor *in)
{
    struct build_id_entry entry = {0};
    const uint8_t *header = cursor_bytes(in, RECORD_HEADER_SIZE);
    if (!header)
        return;
    struct record record = record_at(header, in->swapped, 0);
    if (!cursor_bytes(in, (uint64_t)record.size - RECORD_HEADER_SIZE))
        return;
    struct cursor body = record_body(&record, in->swapped);
    entry.cpumode = record.misc & MISC_CPUMODE_MASK;
    entry.pid = (int32_t)cursor_u32(&body);
    const uint8_t *id = cursor_bytes(&body, BUILD_ID_MAX_SIZE + 4);
    entry.path = cursor_string(&body);
    if (body.failed) {
        cursor_fail(in);
        return;
    }
    entry.size = BUILD_ID_MAX_SIZE;
    if (record.misc & MISC_BUILD_ID_SIZE)
        entry.size = MIN(id[BUILD_ID_MAX_SIZE], BUILD_ID_MAX_SIZE);
    memcpy(entry.id, id, entry.size);
    vec_push(&recording->features.build_ids, entry);
}

static void parse_build_ids(struct recording *recording, struct cursor *in)
{
    while (cursor_left(in))
        parse_build_id(recording, in);
}

static void parse_event_names(struct recording *recording, struct cursor *in)
{
    uint32_t count = cursor_u32(in), attr_size = cursor_u32(in);
    for (uint32_t i = 0; i < count && !in->failed; i++) {
        cursor_bytes(in, attr_size);
        uint32_t id_count = cursor_u32(in);
        const char *name = feature_string(in);
        cursor_array(in, id_count, sizeof(uint64_t));
        if (*name && i < recording->events.count && !recording->events.items[i]->name)
            recording->events.items[i]->name = name;
    }
}

static void parse_groups(struct recording *recording, struct cursor *in)
{
    struct event **events = recording->events.items;
    uint64_t ungrouped = 0;
    if (!events)
        return; /* some pipes have their features first */
    feature_each (in) {
        const char *name = feature_string(in);
        uint64_t first = cursor_u32(in), count = cursor_u32(in);
        if (first < ungrouped || !count || first + count > recording->events.count) {
            cursor_fail(in);
            return;
        }
        ungrouped = first + count;
        bool has_branch_counters = false;
        for (uint64_t i = first; i < ungrouped; i++)
            has_branch_counters |= events[i]->has_branch_counters;
        for (uint64_t i = first; i < ungrouped; i++) {
            events[i]->has_branch_counters = has_branch_counters;
            events[i]->leader = events[first];
            events[i]->member_count = i == first ? (uint32_t)count : 0;
        }
        events[first]->group_name = strcmp(name, "{anon_group}") ? name : NULL;
    }
}

/* The section grew twice: by each CPU's core and socket, and then by dies. */
static void parse_topology(struct recording *recording, struct cursor *in)
{
    struct features *features = &recording->features;
    feature_each (in)
        vec_push(&features->socket_siblings, feature_string(in));
    feature_each (in)
        vec_push(&features->thread_siblings, feature_string(in));
    uint32_t cpus = features->cpus_available;
    if (!cpus || cpus > MAX_CPUS || cursor_left(in) < cpus * 2 * sizeof(uint32_t))
        return;
    for (uint32_t cpu = 0; cpu < cpus; cpu++) {
        struct cpu_place place = {.core = (int32_t)cursor_u32(in), .die = -1};
        place.socket = (int32_t)cursor_u32(in);
        vec_push(&features->cpus, place);
    }
    if (cursor_left(in) < (1 + cpus) * sizeof(uint32_t))
        return;
    feature_each (in)
        vec_push(&features->die_siblings, feature_string(in));
    vec_each (place, &features->cpus)
        place->die = (int32_t)cursor_u32(in);
}

static void parse_numa_nodes(struct recording *recording, struct cursor *in)
{
    feature_each (in) {
        struct numa_node node = {.id = cursor_u32(in)};
        node.total_kb = cursor_u64(in);
        node.free_kb = cursor_u64(in);
        node.cpus = feature_string(in);
        vec_push(&recording->features.numa_nodes, node);
    }
}

static void parse_pmus(struct recording *recording, struct cursor *in)
{
    struct features *features = &recording->features;
    feature_each (in) {
        struct pmu_mapping pmu = {.type = cursor_u32(in)};
        pmu.name = feature_string(in);
        if (intern_u64(&features->pmu_types, pmu.type) == features->pmus.count)
            vec_push(&features->pmus, pmu);
    }
}

static void parse_sample_times(struct recording *recording, struct cursor *in)
{
    recording->features.first_sample_time = cursor_u64(in);
    recording->features.last_sample_time = cursor_u64(in);
    if (recording->features.last_sample_time >= OFF_CPU_TOTALS_TIME)
        recording->features.last_sample_time = recording->features.first_sample_time;
}

static void parse_clock(struct recording *recording, struct cursor *in)
{
    bool known_version = cursor_u32(in) == 1;
    recording->features.clock.id = cursor_u32(in);
    recording->features.clock.wall_ns = cursor_u64(in);
    recording->features.clock.clock_ns = cursor_u64(in);
    recording->features.clock.present = known_version && !in->failed;
}

static void parse_elf_machine(struct recording *recording, struct cursor *in)
{
    recording->features.elf_machine = cursor_u32(in);
    recording->features.elf_flags = cursor_u32(in);
}

static void parse_cache_line_size(struct recording *recording, struct cursor *in)
{
    recording->features.cache_line_size = cursor_u32(in);
}

static void parse_compression(struct recording *recording, struct cursor *in)
{
    cursor_u32(in); /* version */
    recording->is_compressed |= cursor_u32(in) != 0;
}

/* A feature has a parser, or is one string that goes to a member of struct features. */
static const struct {
    void (*parse)(struct recording *recording, struct cursor *in);
    size_t string_after; /* the offset of the member's end */
} parsers[FEATURE_COUNT] = {
#define STRING(member)                                                                             \
    {                                                                                              \
        NULL, offsetof(struct features, member) + sizeof(char *)                                   \
    }
    [FEATURE_HOSTNAME] = STRING(hostname),
    [FEATURE_OSRELEASE] = STRING(release),
    [FEATURE_VERSION] = STRING(perf_version),
    [FEATURE_ARCH] = STRING(arch),
    [FEATURE_CPUDESC] = STRING(cpu_description),
    [FEATURE_CPUID] = STRING(cpuid),
#undef STRING
    [FEATURE_BUILD_ID] = {.parse = parse_build_ids},
    [FEATURE_NRCPUS] = {.parse = parse_cpu_counts},
    [FEATURE_TOTAL_MEM] = {.parse = parse_total_memory},
    [FEATURE_CMDLINE] = {.parse = parse_command_line},
    [FEATURE_EVENT_DESC] = {.parse = parse_event_names},
    [FEATURE_CPU_TOPOLOGY] = {.parse = parse_topology},
    [FEATURE_NUMA_TOPOLOGY] = {.parse = parse_numa_nodes},
    [FEATURE_PMU_MAPPINGS] = {.parse = parse_pmus},
    [FEATURE_GROUP_DESC] = {.parse = parse_groups},
    [FEATURE_SAMPLE_TIME] = {.parse = parse_sample_times},
    [FEATURE_BPF_PROG_INFO] = {.parse = features_parse_bpf},
    [FEATURE_COMPRESSED] = {.parse = parse_compression},
    [FEATURE_CLOCK_DATA] = {.parse = parse_clock},
    [FEATURE_E_MACHINE] = {.parse = parse_elf_machine},
    [FEATURE_CLN_SIZE] = {.parse = parse_cache_line_size},
};

void features_add(struct recording *recording, uint64_t feature, const uint8_t *bytes, size_t size)
{
    struct features *features = &recording->features;
    if (feature_has_symbols(feature)) {
        struct cursor in = cursor_over(bytes, size, recording->swapped);
        stored_files_read(&features->stored_files, &in, feature == FEATURE_STORED_SYMBOLS_PROTOBUF,
                          &recording->store->arena);
        features->malformed_count += in.failed;
        return;
    }
    if (!feature || feature >= FEATURE_COUNT) {
        /* A pipe ends its features with an empty one, numbered just past those its perf knew. */
        features->unknown_count += size || !recording->is_pipe;
        return;
    }
    bool is_flag = feature == FEATURE_BRANCH_STACK || feature == FEATURE_STAT;
    if (features->sections[feature].present || (recording->is_pipe && !size && !is_flag))
        return;
    features->sections[feature] = (struct feature_section){true, bytes, size};
    if (!size)
        return;
    struct cursor in = recording_feature(recording, (enum feature)feature);
    if (parsers[feature].parse)
        parsers[feature].parse(recording, &in);
    if (parsers[feature].string_after)
        ((const char **)((char *)features + parsers[feature].string_after))[-1] =
            feature_string(&in);
    features->malformed_count += in.failed;
}

static void update_event(struct recording *recording, struct cursor *in)
{
    enum { UPDATE_UNIT, UPDATE_SCALE, UPDATE_NAME, UPDATE_CPUS };
    uint64_t what = cursor_u64(in);
    const struct event *owner = recording_event_by_id(recording, cursor_u64(in));
    if (!owner)
        return;
    struct event *event = recording->events.items[owner->index];
    if (what == UPDATE_SCALE) {
        uint64_t bits = cursor_u64(in);
        if (!in->failed)
            memcpy(&event->scale, &bits, sizeof bits);
    } else if (what == UPDATE_CPUS) {
        uint16_t *cpus =
            arena_alloc(&recording->store->arena, cpu_map_expand(*in, NULL) * sizeof *cpus);
        cpu_map_expand(*in, cpus);
        event->cpus = cpu_map_read(*in, cpus, &event->cpu_count);
    } else if (what == UPDATE_UNIT || what == UPDATE_NAME) {
        const char *string = cursor_string(in);
        if (string)
            *(what == UPDATE_UNIT ? &event->unit : &event->name) = string;
    }
}

void features_add_record(struct recording *recording, const struct record *record,
                         size_t payload_size)
{
    struct cursor in = record_body(record, recording->swapped);
    if (record->type == RECORD_TRACING_DATA && payload_size) {
        features_add(recording, FEATURE_TRACING_DATA, in.end, payload_size);
    } else if (record->type == RECORD_TRACING_DATA || record->type == SIMPLEPERF_TRACING_DATA) {
        uint32_t size = cursor_u32(&in);
        const uint8_t *formats = cursor_bytes(&in, size);
        if (formats)
            features_add(recording, FEATURE_TRACING_DATA, formats, size);
    } else if (record->type == RECORD_BUILD_ID) {
        in.at = in.start;
        parse_build_id(recording, &in);
    } else if (record->type == RECORD_EVENT_UPDATE) {
        update_event(recording, &in);
    } else {
        uint64_t feature = cursor_u64(&in);
        features_add(recording, feature, in.at, cursor_left(&in));
    }
    recording->store->malformed_records += in.failed;
}

void features_deinit(struct features *features)
{
    vec_deinit(&features->command_line);
    vec_deinit(&features->cpus);
    vec_deinit(&features->socket_siblings);
    vec_deinit(&features->die_siblings);
    vec_deinit(&features->thread_siblings);
    vec_deinit(&features->numa_nodes);
    vec_deinit(&features->pmus);
    intern_deinit(&features->pmu_types);
    vec_deinit(&features->build_ids);
    vec_deinit(&features->bpf_functions);
    stored_files_deinit(&features->stored_files);
}
