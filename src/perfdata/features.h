/* What a recording's header says about the machine and the run. Absent strings are NULL and absent
 * numbers zero. */
#pragma once

#include "base/cursor.h"
#include "base/intern.h"
#include "base/vec.h"
#include "perfdata/format.h"
#include "perfdata/stored_symbols.h"

struct build_id_entry {
    const char *path;
    int32_t pid; /* of a guest, or -1 for the host */
    uint8_t cpumode;
    uint8_t size; /* old files say 20 for a shorter id, and pad it with zeroes */
    uint8_t id[BUILD_ID_MAX_SIZE];
};

struct cpu_place {
    int32_t core, die, socket; /* -1 if unknown */
};

struct numa_node {
    uint32_t id;
    uint64_t total_kb, free_kb;
    const char *cpus; /* such as "0-3,8" */
};

struct pmu_mapping {
    uint32_t type;
    const char *name;
};

/* One function of a BPF program, as the kernel compiled it. */
struct bpf_function {
    uint32_t program_id;
    const char *name; /* as in kallsyms: bpf_prog_TAG_NAME */
    uint64_t address;
    uint32_t size;
    const uint8_t *code; /* or NULL */
};

struct feature_section {
    bool present;
    const uint8_t *bytes; /* in the file's byte order */
    size_t size;
};

struct features {
    const char *hostname, *release, *perf_version, *arch, *cpu_description, *cpuid;
    uint32_t cpus_available, cpus_online;
    uint32_t elf_machine, elf_flags;
    uint32_t cache_line_size;
    uint64_t total_memory_kb;
    VEC(const char *) command_line;
    VEC(struct cpu_place) cpus; /* by CPU number */
    VEC(const char *) socket_siblings, die_siblings, thread_siblings;
    VEC(struct numa_node) numa_nodes;
    VEC(struct pmu_mapping) pmus;
    struct intern_table pmu_types; /* gives an index in `pmus` */
    VEC(struct build_id_entry) build_ids;
    VEC(struct bpf_function) bpf_functions;
    stored_files stored_files;
    uint64_t first_sample_time, last_sample_time;
    struct {
        bool present;
        uint32_t id;
        uint64_t wall_ns, clock_ns; /* one instant, by the time of day and by the samples' clock */
    } clock;

    /* The tracepoint formats are sections[FEATURE_TRACING_DATA], in pipes too. */
    struct feature_section sections[FEATURE_COUNT];
    uint32_t unknown_count, malformed_count;
};

/* The name of the PMU with this event type, or NULL. */
const char *features_pmu_name(const struct features *features, uint32_t type);
/* Whether a word of perf's command line matches the shell PATTERN. */
bool features_have_word(const struct features *features, const char *pattern);
/* Reads a string in the form that features use: a length, then padded text. "" on failure. */
const char *feature_string(struct cursor *cursor);

/* Runs the body once for each item that a leading count announces, while the bytes last. */
#define feature_each(in) for (uint32_t left_ = cursor_u32(in); left_ && !(in)->failed; left_--)

/* TIME, by the samples' clock, in nanoseconds since 1970. Only meaningful if `clock` is present. */
static inline uint64_t features_time_of_day(const struct features *features, uint64_t time)
{
    return features->clock.wall_ns + (time - features->clock.clock_ns);
}
