#include "print/text/header.h"

#include "base/escape.h"
#include "print/text/event_attr.h"

#include <inttypes.h>

enum { NS_PER_SECOND = 1000000000 };

struct printer {
    struct text *out;
    struct text line; /* unescaped */
    const struct recording *recording;
    const struct features *features;
};

static void end_line(struct printer *printer)
{
    text_append_escaped_bytes(printer->out, printer->line.bytes, printer->line.length);
    text_append_char(printer->out, '\n');
    text_clear(&printer->line);
}

#define add(printer, ...) text_printf(&(printer)->line, __VA_ARGS__)
#define line(printer, ...) (add(printer, __VA_ARGS__), end_line(printer))

/* Each prints one feature, whose bytes are IN. */
#define FEATURE_PRINTER(name)                                                                      \
    static void print_##name(struct printer *printer, struct cursor *in __attribute__((unused)))

FEATURE_PRINTER(cpu_counts)
{
    line(printer, "# nrcpus online : %" PRIu32, printer->features->cpus_online);
    line(printer, "# nrcpus avail : %" PRIu32, printer->features->cpus_available);
}

FEATURE_PRINTER(total_memory)
{
    line(printer, "# total memory : %" PRIu64 " kB", printer->features->total_memory_kb);
}

FEATURE_PRINTER(command_line)
{
    add(printer, "# cmdline : ");
    vec_each (word, &printer->features->command_line) {
        for (const char *at = *word; *at; at++)
            add(printer, *at == '\'' ? "\\%c" : "%c", *at);
        add(printer, " ");
    }
    end_line(printer);
}

FEATURE_PRINTER(events)
{
    vec_each (each, &printer->recording->events) {
        const struct event *event = *each;
        if (event->synthesized)
            continue;
        add(printer, "# event : name = %s, ", event->name);
        for (size_t i = 0; i < event->id_count; i++)
            add(printer, "%s %" PRIu64 "%s", i ? "," : ", id = {", event->ids[i],
                i + 1 < event->id_count ? "" : " }");
        print_event_attr(&printer->line, printer->recording, event, " = ");
        end_line(printer);
    }
}

FEATURE_PRINTER(cpu_topology)
{
    const struct features *features = printer->features;
    vec_each (cpus, &features->socket_siblings)
        line(printer, "# sibling sockets : %s", *cpus);
    vec_each (cpus, &features->die_siblings)
        line(printer, "# sibling dies    : %s", *cpus);
    vec_each (cpus, &features->thread_siblings)
        line(printer, "# sibling threads : %s", *cpus);
    vec_each (place, &features->cpus) {
        add(printer, "# CPU %td: Core ID %" PRId32, place - features->cpus.items, place->core);
        if (features->die_siblings.count)
            add(printer, ", Die ID %" PRId32, place->die);
        line(printer, ", Socket ID %" PRId32, place->socket);
    }
    if (!features->cpus.count)
        line(printer, "# Core ID and Socket ID information is not available");
}

FEATURE_PRINTER(numa_topology)
{
    vec_each (node, &printer->features->numa_nodes) {
        line(printer, "# node%" PRIu32 " meminfo  : total = %" PRIu64 " kB, free = %" PRIu64 " kB",
             node->id, node->total_kb, node->free_kb);
        line(printer, "# node%" PRIu32 " cpu list : %s", node->id, node->cpus);
    }
}

FEATURE_PRINTER(pmus)
{
    add(printer, "# pmu mappings: %s", printer->features->pmus.count ? "" : "not available");
    vec_each (pmu, &printer->features->pmus)
        add(printer, "%s%s = %" PRIu32, pmu == printer->features->pmus.items ? "" : ", ", pmu->name,
            pmu->type);
    end_line(printer);
}

FEATURE_PRINTER(groups)
{
    vec_each (leader, &printer->recording->events) {
        if ((*leader)->member_count < 2)
            continue;
        add(printer, "# group: %s", (*leader)->group_name ? (*leader)->group_name : "");
        for (uint32_t i = 0; i < (*leader)->member_count; i++)
            add(printer, "%c%s", i ? ',' : '{', leader[i]->name);
        line(printer, "}");
    }
}

FEATURE_PRINTER(caches)
{
    line(printer, "# CPU cache info:");
    cursor_u32(in); /* version */
    feature_each (in) {
        uint32_t level = cursor_u32(in);
        cursor_array(in, 3, sizeof(uint32_t)); /* line size, sets and ways */
        const char *type = feature_string(in);
        const char *size = feature_string(in);
        line(printer, "#  L%" PRIu32 " %-15s %8s [%s]", level, type, size, feature_string(in));
    }
}

FEATURE_PRINTER(sample_times)
{
    uint64_t first = printer->features->first_sample_time,
             last = printer->features->last_sample_time;
    line(printer, "# time of first sample : %" PRIu64 ".%06" PRIu64, first / NS_PER_SECOND,
         first % NS_PER_SECOND / 1000);
    line(printer, "# time of last sample : %" PRIu64 ".%06" PRIu64, last / NS_PER_SECOND,
         last % NS_PER_SECOND / 1000);
    line(printer, "# sample duration : %10.3f ms", (double)(last - first) / 1e6);
}

/* Adds the set bits as ranges, and returns how many there are. */
static uint64_t add_bit_ranges(struct text *ranges, struct cursor *in)
{
    uint64_t bits = cursor_u64(in), count = 0, word = 0, run = 0;
    for (uint64_t bit = 0; bit <= bits && !in->failed; bit++) {
        if (bit % 64 == 0 && bit < bits)
            word = cursor_u64(in);
        if (bit < bits && word >> bit % 64 & 1) {
            run++;
            continue;
        }
        if (run)
            text_printf(ranges, "%s%" PRIu64, count ? "," : "", bit - run);
        if (run > 1)
            text_printf(ranges, "-%" PRIu64, bit - 1);
        count += run;
        run = 0;
    }
    return count;
}

FEATURE_PRINTER(memory_topology)
{
    cursor_u64(in); /* version */
    uint64_t block_size = cursor_u64(in), nodes = cursor_u64(in);
    line(printer, "# memory nodes (nr %" PRIu64 ", block size 0x%" PRIx64 "):", nodes, block_size);
    struct text blocks = {0};
    for (; nodes && !in->failed; nodes--) {
        uint64_t node = cursor_u64(in);
        cursor_u64(in); /* the bitmap's size, which it repeats */
        text_clear(&blocks);
        uint64_t size = add_bit_ranges(&blocks, in) * block_size;
        const char *unit = "BKMG";
        for (; size > 1024 && unit[1]; unit++)
            size /= 1024;
        line(printer, "#  %3" PRIu64 " [%" PRIu64 "%c]: %s", node, size, *unit,
             text_string(&blocks));
    }
    text_deinit(&blocks);
}

FEATURE_PRINTER(clock_resolution)
{
    line(printer, "# clockid frequency: %" PRIu64 " MHz", cursor_u64(in) * 1000);
}

FEATURE_PRINTER(directory_version)
{
    line(printer, "# directory data version : %" PRIu64, cursor_u64(in));
}

FEATURE_PRINTER(bpf_programs)
{
    const struct bpf_function *functions = printer->features->bpf_functions.items;
    size_t count = printer->features->bpf_functions.count;
    if (!count)
        line(printer, "# bpf_prog_info empty");
    for (size_t i = 0, first = 0; i < count; i++) {
        uint32_t id = functions[i].program_id;
        first = id == functions[first].program_id ? first : i;
        bool alone = first == i && (i + 1 == count || functions[i + 1].program_id != id);
        if (first == i)
            add(printer, "# bpf_prog_info %" PRIu32 ":", id);
        if (first == i && !alone)
            end_line(printer);
        if (!alone)
            add(printer, "#       sub_prog %zu:", i - first);
        line(printer, " %s addr 0x%" PRIx64 " size %" PRIu32, functions[i].name,
             functions[i].address, functions[i].size);
    }
}

FEATURE_PRINTER(bpf_types)
{
    size_t before = printer->out->length;
    feature_each (in) {
        line(printer, "# btf info of id %" PRIu32, cursor_u32(in));
        cursor_bytes(in, cursor_u32(in));
    }
    if (printer->out->length == before)
        line(printer, "# btf info empty");
}

FEATURE_PRINTER(compression)
{
    cursor_u32(in); /* version */
    bool is_zstd = cursor_u32(in) == 1;
    uint32_t level = cursor_u32(in);
    line(printer, "# compressed : %s, level = %" PRIu32 ", ratio = %" PRIu32,
         is_zstd ? "Zstd" : "Unknown", level, cursor_u32(in));
}

/* Prints one PMU's capabilities; its name follows them unless it is given. */
static void print_capabilities(struct printer *printer, struct cursor *in, const char *pmu)
{
    struct text list = {0};
    feature_each (in) {
        text_printf(&list, "%s%s=", list.length ? ", " : "", feature_string(in));
        text_append(&list, feature_string(in));
    }
    line(printer, "# %s pmu capabilities: %s", pmu ? pmu : feature_string(in),
         list.length ? text_string(&list) : "not available");
    text_deinit(&list);
}

FEATURE_PRINTER(cpu_capabilities)
{
    print_capabilities(printer, in, "cpu");
}

FEATURE_PRINTER(pmu_capabilities)
{
    feature_each (in)
        print_capabilities(printer, in, NULL);
}

FEATURE_PRINTER(clock)
{
    static const char *const names[] = {
        [0] = "realtime", [1] = "monotonic", [4] = "monotonic_raw", [7] = "boottime", [11] = "tai"};
    const struct features *features = printer->features;
    if (!features->clock.present) {
        line(printer, "# reference time disabled");
        return;
    }
    uint32_t id = features->clock.id;
    const char *name = id < ARRAY_SIZE(names) && names[id] ? names[id] : "(not found)";
    time_t seconds = (time_t)(features->clock.wall_ns / NS_PER_SECOND);
    unsigned microseconds = (unsigned)(features->clock.wall_ns % NS_PER_SECOND / 1000);
    char date[64] = "";
    struct tm local;
    if (localtime_r(&seconds, &local))
        strftime(date, sizeof date, "%F %T", &local);
    line(printer, "# clockid: %s (%" PRIu32 ")", name, id);
    line(printer, "# reference time: %s.%06u = %jd.%06u (TOD) = %" PRIu64 ".%09" PRIu64 " (%s)",
         date, microseconds, (intmax_t)seconds, microseconds,
         features->clock.clock_ns / NS_PER_SECOND, features->clock.clock_ns % NS_PER_SECOND, name);
}

FEATURE_PRINTER(hybrid_topology)
{
    line(printer, "# hybrid cpu system:");
    feature_each (in) {
        add(printer, "# %s cpu list : ", feature_string(in));
        line(printer, "%s", feature_string(in));
    }
}

FEATURE_PRINTER(elf_machine)
{
    line(printer, "# e_machine : %" PRIu32, printer->features->elf_machine);
    line(printer, "#   e_flags : %" PRIu32, printer->features->elf_flags);
}

FEATURE_PRINTER(cache_line_size)
{
    line(printer, "# cacheline size: %" PRIu32, printer->features->cache_line_size);
}

static const struct {
    void (*print)(struct printer *printer, struct cursor *in);
    const char *label;    /* of a feature that is one string */
    const char *sentence; /* for one that has nothing to show */
    bool long_only;
} printers[FEATURE_COUNT] = {
    [FEATURE_HOSTNAME] = {.label = "hostname"},
    [FEATURE_OSRELEASE] = {.label = "os release"},
    [FEATURE_VERSION] = {.label = "perf version"},
    [FEATURE_ARCH] = {.label = "arch"},
    [FEATURE_NRCPUS] = {.print = print_cpu_counts},
    [FEATURE_CPUDESC] = {.label = "cpudesc"},
    [FEATURE_CPUID] = {.label = "cpuid"},
    [FEATURE_TOTAL_MEM] = {.print = print_total_memory},
    [FEATURE_CMDLINE] = {.print = print_command_line},
    [FEATURE_EVENT_DESC] = {.print = print_events},
    [FEATURE_CPU_TOPOLOGY] = {.print = print_cpu_topology, .long_only = true},
    [FEATURE_NUMA_TOPOLOGY] = {.print = print_numa_topology, .long_only = true},
    [FEATURE_BRANCH_STACK] = {.sentence = "contains samples with branch stack"},
    [FEATURE_PMU_MAPPINGS] = {.print = print_pmus},
    [FEATURE_GROUP_DESC] = {.print = print_groups},
    [FEATURE_AUXTRACE] = {.sentence = "contains AUX area data (e.g. instruction trace)"},
    [FEATURE_STAT] = {.sentence = "contains stat data"},
    [FEATURE_CACHE] = {.print = print_caches, .long_only = true},
    [FEATURE_SAMPLE_TIME] = {.print = print_sample_times},
    [FEATURE_MEM_TOPOLOGY] = {.print = print_memory_topology, .long_only = true},
    [FEATURE_CLOCKID] = {.print = print_clock_resolution},
    [FEATURE_DIR_FORMAT] = {.print = print_directory_version},
    [FEATURE_BPF_PROG_INFO] = {.print = print_bpf_programs},
    [FEATURE_BPF_BTF] = {.print = print_bpf_types},
    [FEATURE_COMPRESSED] = {.print = print_compression},
    [FEATURE_CPU_PMU_CAPS] = {.print = print_cpu_capabilities},
    [FEATURE_CLOCK_DATA] = {.print = print_clock},
    [FEATURE_HYBRID_TOPOLOGY] = {.print = print_hybrid_topology, .long_only = true},
    [FEATURE_PMU_CAPS] = {.print = print_pmu_capabilities},
    [FEATURE_CPU_DOMAIN_INFO] = {.sentence = "contains scheduler domains"},
    [FEATURE_E_MACHINE] = {.print = print_elf_machine},
    [FEATURE_CLN_SIZE] = {.print = print_cache_line_size},
};

static void print_features(struct printer *printer, bool full)
{
    for (enum feature feature = 1; feature < FEATURE_COUNT; feature++) {
        struct cursor in = recording_feature(printer->recording, feature);
        /* The events are worth showing even where the header never got to name them. */
        if (!printer->features->sections[feature].present && feature != FEATURE_EVENT_DESC)
            continue;
        if (printers[feature].long_only && !full)
            line(printer, "# %s info available, use -I to display", feature_name(feature));
        else if (printers[feature].label)
            line(printer, "# %s : %s", printers[feature].label, feature_string(&in));
        else if (printers[feature].sentence)
            line(printer, "# %s", printers[feature].sentence);
        else if (printers[feature].print)
            printers[feature].print(printer, &in);
    }
    if (printer->features->unknown_count)
        line(printer, "# unknown features, skipped: %" PRIu32, printer->features->unknown_count);
}

static void print_missing_features(struct printer *printer)
{
    add(printer, "# missing features: ");
    for (enum feature feature = 1; feature < FEATURE_COUNT; feature++)
        if (!printer->features->sections[feature].present)
            add(printer, "%s ", feature_name(feature));
    end_line(printer);
}

void print_header(struct text *out, const struct input *input, bool full)
{
    if (input->imported_from) {
        text_printf(out, "# ========\n# format         : %s\n", input->imported_from);
        text_append_bytes(out, input->imported_header.bytes, input->imported_header.length);
        text_append(out, "# ========\n#\n");
        return;
    }
    const struct recording *recording = input->recording;
    struct printer printer = {out, {0}, recording, &recording->features};
    char date[64] = "";
    struct tm local;
    if (localtime_r(&recording->mtime, &local))
        strftime(date, sizeof date, "%a %b %e %T %Y", &local);
    line(&printer, "# ========");
    line(&printer, "# captured on    : %s", date);
    line(&printer, "# header version : 1");
    line(&printer, "# data offset    : %" PRIu64, recording->data_offset);
    line(&printer, "# data size      : %" PRIu64, recording->data_size);
    line(&printer, "# feat offset    : %" PRIu64, recording->data_offset + recording->data_size);
    /* perf meets a pipe's features only after it has closed the header. */
    if (!recording->is_pipe) {
        print_features(&printer, full);
        print_missing_features(&printer);
    }
    text_append(out, "# ========\n#\n");
    if (recording->is_pipe)
        print_features(&printer, full);
    text_deinit(&printer.line);
}
