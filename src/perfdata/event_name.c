/* Names for events that the file does not name, as when its header was never finished. They are
 * made from the attr, in the spelling that perf uses. */
#include "base/text.h"
#include "perfdata/store.h"

#include <inttypes.h>

static const char *const hardware_names[] = {
    "cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend",
    "stalled-cycles-backend",
    "ref-cycles",
};

static const char *const software_names[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
};

static void append_cache_name(struct text *name, uint64_t config)
{
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                         "iTLB",      "branch",    "node"};
    static const char *const operations[][2] = {
        {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
    uint8_t cache = config, operation = config >> 8, result = config >> 16;
    if (cache < ARRAY_SIZE(caches) && operation < ARRAY_SIZE(operations) && result < 2)
        text_printf(name, "%s-%s", caches[cache], operations[operation][result]);
    else
        text_append(name, "invalid-cache");
}

static void append_modifiers(struct text *name, const struct event *event)
{
    bool no_kernel = event_flag(event, ATTR_EXCLUDE_KERNEL);
    bool no_user = event_flag(event, ATTR_EXCLUDE_USER);
    bool no_hypervisor = event_flag(event, ATTR_EXCLUDE_HV);
    bool no_host = event_flag(event, ATTR_EXCLUDE_HOST);
    bool no_guest = event_flag(event, ATTR_EXCLUDE_GUEST);
    bool restricted = no_kernel || no_user || no_hypervisor;

    text_append_char(name, ':');
    size_t bare = name->length;
    if (restricted) {
        text_repeat(name, 'k', !no_kernel);
        text_repeat(name, 'u', !no_user);
        text_repeat(name, 'h', !no_hypervisor);
    }
    text_repeat(name, 'p', event_precise_ip(event));
    if (no_host || no_guest) {
        text_repeat(name, 'H', !no_host);
        text_repeat(name, 'G', !no_guest);
    }
    name->length -= name->length == bare;
}

static void append_name(struct text *name, const struct event *event)
{
    const struct event_attr *attr = &event->attr;
    uint32_t number = (uint32_t)attr->config; /* a hybrid CPU's PMU is in the upper half */
    switch (attr->type) {
    case EVENT_TYPE_HARDWARE:
        text_append(name, number < ARRAY_SIZE(hardware_names) ? hardware_names[number]
                                                              : "unknown-hardware");
        break;
    case EVENT_TYPE_SOFTWARE:
        text_append(name, number < ARRAY_SIZE(software_names) ? software_names[number]
                                                              : "unknown-software");
        break;
    case EVENT_TYPE_HW_CACHE:
        append_cache_name(name, attr->config);
        break;
    case EVENT_TYPE_RAW:
        text_printf(name, "raw 0x%" PRIx64, attr->config);
        break;
    case EVENT_TYPE_BREAKPOINT:
        text_printf(name, "mem:0x%" PRIx64 ":", attr->config1);
        for (int access = 0; access < 3; access++)
            if (attr->bp_type >> access & 1)
                text_append_char(name, "rwx"[access]);
        break;
    case EVENT_TYPE_TRACEPOINT:
        text_append(name, "unknown tracepoint");
        return;
    default:
        text_printf(name, "unknown event PMU=%" PRIu32 " config=%#" PRIx64, attr->type,
                    attr->config);
        return;
    }
    append_modifiers(name, event);
}

void event_name_from_attr(struct recording *recording, struct event *event)
{
    struct text name = {0};
    append_name(&name, event);
    event->name = arena_string(&recording->store->arena, name.bytes, name.length);
    text_deinit(&name);
}

struct tracepoint_names {
    struct intern_table ids;
    VEC(const char *) names;
};

/* A format begins "name: NAME\nID: NUMBER\n". */
static void read_formats(struct cursor *in, const char *system, struct arena *arena,
                         struct tracepoint_names *found)
{
    enum { LONGEST = 255 };
    feature_each (in) {
        uint64_t size = cursor_u64(in);
        const char *format = cursor_bytes(in, size);
        char start[2 * LONGEST] = "";
        if (format)
            memcpy(start, format, MIN(size, sizeof start - 1));
        char *id = strstr(start, "\nID: ");
        if (strncmp(start, "name: ", 6) || !id ||
            intern_u64(&found->ids, strtoull(id + 5, NULL, 10)) < found->names.count)
            continue;
        *id = '\0';
        char *name = xasprintf("%.*s:%s", LONGEST, system, start + 6);
        vec_push(&found->names, arena_string(arena, name, strlen(name)));
        free(name);
    }
}

static void read_tracepoint_names(struct recording *recording, struct tracepoint_names *found)
{
    enum { TRACING_MAGIC_SIZE = 10 };
    struct cursor in = recording_feature(recording, FEATURE_TRACING_DATA);
    cursor_bytes(&in, TRACING_MAGIC_SIZE);
    cursor_string(&in); /* version */
    in.swapped = cursor_u8(&in) != HOST_BIG_ENDIAN;
    cursor_bytes(&in, 1 + 4); /* sizes of a long and of a page */
    for (int header = 0; header < 2; header++) {
        cursor_string(&in);
        cursor_bytes(&in, cursor_u64(&in));
    }
    read_formats(&in, "ftrace", &recording->store->arena, found);
    feature_each (&in) {
        const char *system = cursor_string(&in);
        read_formats(&in, system, &recording->store->arena, found);
    }
}

/* Since perf 6.16, the fields of a wait lie in its raw data. */
static void recognize_off_cpu(struct event *event)
{
    static const char name[] = "offcpu-time";
    event->is_off_cpu = event_is_bpf_output(event) && !strncmp(event->name, name, strlen(name));
    if (event->is_off_cpu && event_has(event, SAMPLE_RAW))
        event->fields |= SAMPLE_IP | SAMPLE_TID | SAMPLE_PERIOD | SAMPLE_CALLCHAIN;
}

void events_name(struct recording *recording)
{
    struct tracepoint_names tracepoints = {0};
    read_tracepoint_names(recording, &tracepoints);
    vec_each (each, &recording->events) {
        struct event *event = *each;
        if (event->name)
            continue;
        uint32_t known = intern_find_u64(&tracepoints.ids, event->attr.config);
        if (event->attr.type == EVENT_TYPE_TRACEPOINT && known != NO_ID)
            event->name = tracepoints.names.items[known];
        else
            event_name_from_attr(recording, event);
    }
    vec_each (event, &recording->events)
        recognize_off_cpu(*event);
    intern_deinit(&tracepoints.ids);
    vec_deinit(&tracepoints.names);
}
