#include "print/text/event_attr.h"

#include <inttypes.h>

/* Names are lists of words, one for each number or bit. */
static const char type_names[] = "HARDWARE SOFTWARE TRACEPOINT HW_CACHE RAW BREAKPOINT";
static const char hardware_names[] =
    "CPU_CYCLES INSTRUCTIONS CACHE_REFERENCES CACHE_MISSES BRANCH_INSTRUCTIONS BRANCH_MISSES "
    "BUS_CYCLES STALLED_CYCLES_FRONTEND STALLED_CYCLES_BACKEND REF_CPU_CYCLES";
static const char software_names[] =
    "CPU_CLOCK TASK_CLOCK PAGE_FAULTS CONTEXT_SWITCHES CPU_MIGRATIONS PAGE_FAULTS_MIN "
    "PAGE_FAULTS_MAJ ALIGNMENT_FAULTS EMULATION_FAULTS DUMMY BPF_OUTPUT CGROUP_SWITCHES";
static const char read_names[] = "TOTAL_TIME_ENABLED TOTAL_TIME_RUNNING ID GROUP LOST";
static const char branch_names[] =
    "USER KERNEL HV ANY ANY_CALL ANY_RETURN IND_CALL ABORT_TX IN_TX NO_TX COND CALL_STACK IND_JUMP "
    "CALL NO_FLAGS NO_CYCLES TYPE_SAVE HW_INDEX PRIV_SAVE COUNTERS";
static const char flag_names[] =
    "disabled inherit pinned exclusive exclude_user exclude_kernel exclude_hv exclude_idle mmap "
    "comm freq inherit_stat enable_on_exec task watermark precise_ip - mmap_data sample_id_all "
    "exclude_host exclude_guest exclude_callchain_kernel exclude_callchain_user mmap2 comm_exec "
    "use_clockid context_switch write_backward namespaces ksymbol bpf_event aux_output cgroup "
    "text_poke build_id inherit_thread remove_on_exec sigtrap defer_callchain defer_output";

#define FIELD(name)                                                                                \
    {                                                                                              \
        SAMPLE_##name, #name                                                                       \
    }

/* In perf's order, which is not that of the bits. */
static const struct {
    uint64_t bit;
    const char *name;
} sample_fields[] = {
    FIELD(IP),
    FIELD(TID),
    FIELD(TIME),
    FIELD(ADDR),
    FIELD(READ),
    FIELD(CALLCHAIN),
    FIELD(ID),
    FIELD(CPU),
    FIELD(PERIOD),
    FIELD(STREAM_ID),
    FIELD(RAW),
    FIELD(BRANCH_STACK),
    FIELD(REGS_USER),
    FIELD(STACK_USER),
    FIELD(IDENTIFIER),
    FIELD(REGS_INTR),
    FIELD(DATA_SRC),
    FIELD(WEIGHT),
    FIELD(TRANSACTION),
    FIELD(PHYS_ADDR),
    FIELD(AUX),
    FIELD(CGROUP),
    FIELD(DATA_PAGE_SIZE),
    FIELD(CODE_PAGE_SIZE),
    FIELD(WEIGHT_STRUCT),
};

/* Appends BEFORE, the word of NAMES at INDEX, and AFTER; or nothing if there is no such word. */
static bool append_word(struct text *out, const char *before, const char *names, uint64_t index,
                        const char *after)
{
    for (; index && names; index--)
        names = strchr(names + 1, ' ');
    if (!names)
        return false;
    names += *names == ' ';
    text_printf(out, "%s%.*s%s", before, (int)strcspn(names, " "), names, after);
    return true;
}

struct listing {
    struct text *out;
    const char *is; /* between a name and its value */
};

static void print_bits(struct listing to, const char *label, uint64_t bits, const char *names)
{
    if (bits)
        text_printf(to.out, ", %s%s", label, to.is);
    const char *separator = "";
    for (; bits; bits &= bits - 1)
        if (append_word(to.out, separator, names, (unsigned)__builtin_ctzll(bits), ""))
            separator = "|";
}

static void print_type_and_config(struct listing to, const struct recording *recording,
                                  const struct event *event)
{
    const struct event_attr *attr = &event->attr;
    const char *pmu = features_pmu_name(&recording->features, attr->type);
    text_printf(to.out, ", type%s%" PRIu32, to.is, attr->type);
    if (pmu && attr->type >= EVENT_TYPE_RAW && attr->type != EVENT_TYPE_BREAKPOINT)
        text_printf(to.out, " (%s)", pmu);
    else
        append_word(to.out, " (PERF_TYPE_", type_names, attr->type, ")");
    text_printf(to.out, ", size%s%" PRIu32 ", config%s%#" PRIx64, to.is, attr->size, to.is,
                attr->config);

    if (attr->type == EVENT_TYPE_HARDWARE)
        append_word(to.out, " (PERF_COUNT_HW_", hardware_names, (uint32_t)attr->config, ")");
    else if (attr->type == EVENT_TYPE_SOFTWARE)
        append_word(to.out, " (PERF_COUNT_SW_", software_names, attr->config, ")");
    else if (attr->type == EVENT_TYPE_TRACEPOINT || attr->type == EVENT_TYPE_HW_CACHE)
        text_printf(to.out, " (%s)", event->name);
}

static void print_flags(struct listing to, const struct event *event)
{
    for (unsigned flag = 0; flag <= ATTR_DEFER_OUTPUT; flag++) {
        unsigned value =
            flag == ATTR_PRECISE_IP ? event_precise_ip(event) : event_flag(event, flag);
        if (value && flag != ATTR_PRECISE_IP + 1) {
            append_word(to.out, ", ", flag_names, flag, to.is);
            text_append_decimal(to.out, value, 0, ' ');
        }
    }
}

static void print_number(struct listing to, const char *label, uint64_t value)
{
    if (value)
        text_printf(to.out, ", %s%s%" PRIu64, label, to.is, value);
}

static void print_mask(struct listing to, const char *label, uint64_t value)
{
    if (value)
        text_printf(to.out, ", %s%s%#" PRIx64, label, to.is, value);
}

void print_event_attr(struct text *out, const struct recording *recording,
                      const struct event *event, const char *is)
{
    const struct event_attr *attr = &event->attr;
    struct listing to = {out, is};
    print_type_and_config(to, recording, event);
    print_number(to, "{ sample_period, sample_freq }", attr->sample_period);
    if (event->fields)
        text_printf(out, ", sample_type%s", is);
    const char *separator = "";
    for (size_t i = 0; i < ARRAY_SIZE(sample_fields); i++)
        if (event_has(event, sample_fields[i].bit)) {
            text_printf(to.out, "%s%s", separator, sample_fields[i].name);
            separator = "|";
        }
    print_bits(to, "read_format", attr->read_format, read_names);
    print_flags(to, event);
    print_number(to, "{ wakeup_events, wakeup_watermark }", attr->wakeup_events);
    print_number(to, "bp_type", attr->bp_type);
    print_mask(to, "{ bp_addr, config1 }", attr->config1);
    print_mask(to, "{ bp_len, config2 }", attr->config2);
    print_bits(to, "branch_sample_type", attr->branch_sample_type, branch_names);
    print_mask(to, "sample_regs_user", attr->sample_regs_user);
    print_number(to, "sample_stack_user", attr->sample_stack_user);
    if (attr->clockid)
        text_printf(to.out, ", clockid%s%" PRId32, is, attr->clockid);
    print_mask(to, "sample_regs_intr", attr->sample_regs_intr);
    print_number(to, "aux_watermark", attr->aux_watermark);
    print_number(to, "sample_max_stack", attr->sample_max_stack);
    print_number(to, "aux_sample_size", attr->aux_sample_size);
    print_number(to, "sig_data", attr->sig_data);
    print_mask(to, "config3", attr->config3);
    print_mask(to, "config4", attr->config4);
}
