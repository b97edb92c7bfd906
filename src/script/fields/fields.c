#include "script/fields/fields.h"

#include "model/machine/place.h"
#include "script/fields/format_addresses.h"
#include "script/fields/format_code.h"
#include "script/fields/format_hardware_trace.h"
#include "script/fields/format_origin.h"
#include "script/fields/format_values.h"
#include "script/fields/sample_line.h"

#include <strings.h>

const struct field_spec field_specs[FIELD_COUNT] = {
    [FIELD_COMM] = {"comm", "the thread's name", .append = append_comm},
    [FIELD_PID] = {"pid", "the process", append_pid, SAMPLE_TID, "-s"},
    [FIELD_TID] = {"tid", "the thread", append_tid, SAMPLE_TID, "-s"},
    [FIELD_CPU] = {"cpu", "the CPU", append_cpu, SAMPLE_CPU, "--sample-cpu"},
    [FIELD_MISC] = {"misc", "the mode: K kernel, U user", .append = append_misc},
    [FIELD_TOD] = {"tod", "the date and time of day", append_time_of_day, SAMPLE_TIME, "-T"},
    [FIELD_TIME] = {"time", "the time, in seconds", append_time, SAMPLE_TIME, "-T"},
    [FIELD_PERIOD] = {"period", "the events that it stands for", .append = append_period},
    [FIELD_EVENT] = {"event", "the event's name", .append = append_event},
    [FIELD_FLAGS] = {"flags", "the kind of branch", .append = append_flags},
    [FIELD_CALLINDENT] = {"callindent", "the function, indented by call depth",
                          .append = append_call_indent},
    [FIELD_TRACE] = {"trace", "a tracepoint's text", .append = append_trace},
    [FIELD_SYNTH] = {"synth", "a hardware trace event's values", .append = append_synth},
    [FIELD_ADDR] = {"addr", "the data address or branch target", append_addr, SAMPLE_ADDR, "-d"},
    [FIELD_DATA_SRC] = {"data_src", "where the data came from", append_data_source, SAMPLE_DATA_SRC,
                        "-d"},
    [FIELD_WEIGHT] = {"weight", "the access's latency", append_weight,
                      SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, "-W"},
    [FIELD_INS_LAT] = {"ins_lat", "the instruction's latency", append_instruction_latency,
                       SAMPLE_WEIGHT_STRUCT, "-W"},
    [FIELD_RETIRE_LAT] = {"retire_lat", "the retirement latency", append_retire_latency,
                          SAMPLE_WEIGHT_STRUCT, "-W"},
    [FIELD_CGROUP] = {"cgroup", "the control group", append_cgroup, SAMPLE_CGROUP, "--all-cgroups"},
    [FIELD_IP] = {"ip", "the code address", append_ip, SAMPLE_IP, ""},
    [FIELD_SYM] = {"sym", "the function", .append = NULL},
    [FIELD_SYMOFF] = {"symoff", "the offset in the function", .append = NULL},
    [FIELD_DSO] = {"dso", "the object", .append = NULL},
    [FIELD_DSOFF] = {"dsoff", "the offset in the object", .append = NULL},
    [FIELD_SRCLINE] = {"srcline", "the source file and line", .append = NULL},
    [FIELD_IREGS] = {"iregs", "the registers at the interrupt", append_interrupt_registers,
                     SAMPLE_REGS_INTR, "-I"},
    [FIELD_UREGS] = {"uregs", "the user registers", append_user_registers, SAMPLE_REGS_USER,
                     "--user-regs"},
    [FIELD_BRSTACK] = {"brstack", "the last branches, as addresses", .append = append_branch_stack},
    [FIELD_BRSTACKSYM] = {"brstacksym", "the last branches, as symbols",
                          .append = append_branch_stack},
    [FIELD_BRSTACKOFF] = {"brstackoff", "the last branches, as offsets",
                          .append = append_branch_stack},
    [FIELD_BPF_OUTPUT] = {"bpf-output", "the bytes that a BPF program wrote",
                          .append = append_bpf_output},
    [FIELD_INSNLEN] = {"insnlen", "the instruction's length", .append = append_instruction_length},
    [FIELD_INSN] = {"insn", "the instruction's bytes", .append = append_instruction},
    [FIELD_DISASM] = {"disasm", "the instruction as assembly", .append = append_disassembly},
    [FIELD_BRSTACKINSN] = {"brstackinsn", "the code between the last branches", append_branch_code,
                           SAMPLE_BRANCH_STACK, "-b"},
    [FIELD_BRSTACKINSNLEN] = {"brstackinsnlen", "that code, with lengths", append_branch_code,
                              SAMPLE_BRANCH_STACK, "-b"},
    [FIELD_BRSTACKDISASM] = {"brstackdisasm", "that code, as assembly", append_branch_code,
                             SAMPLE_BRANCH_STACK, "-b"},
    [FIELD_BRCNTR] = {"brcntr", "the events between the branches of that code", NULL,
                      SAMPLE_BRANCH_STACK, "-j any,counter"},
    [FIELD_PHYS_ADDR] = {"phys_addr", "the physical data address", append_physical_address,
                         SAMPLE_PHYS_ADDR, "--phys-data"},
    [FIELD_DATA_PAGE_SIZE] = {"data_page_size", "the size of the data's page",
                              append_data_page_size, SAMPLE_DATA_PAGE_SIZE, "--data-page-size"},
    [FIELD_CODE_PAGE_SIZE] = {"code_page_size", "the size of the code's page",
                              append_code_page_size, SAMPLE_CODE_PAGE_SIZE, "--code-page-size"},
    [FIELD_IPC] = {"ipc", "instructions per cycle, in a hardware trace", .append = append_ipc},
    [FIELD_SRCCODE] = {"srccode", "the line of source", .append = NULL},
    [FIELD_METRIC] = {"metric", "ratios of a group's counters", NULL, SAMPLE_READ,
                      "-e '{EVENT,EVENT}:S'"},
};

#define WHO_AND_WHEN (FIELD(COMM) | FIELD(TID) | FIELD(CPU) | FIELD(TIME) | FIELD(EVENT))
#define WHERE (FIELD(IP) | FIELD(SYM) | FIELD(SYMOFF) | FIELD(DSO))
#define USUAL (WHO_AND_WHEN | FIELD(PERIOD) | WHERE)
#define MEMORY                                                                                     \
    (FIELD(ADDR) | FIELD(DATA_SRC) | FIELD(WEIGHT) | FIELD(INS_LAT) | FIELD(RETIRE_LAT) |          \
     FIELD(PHYS_ADDR) | FIELD(DATA_PAGE_SIZE) | FIELD(CODE_PAGE_SIZE))

static const struct {
    const char *prefix; /* as in `-F hw:comm` */
    field_set defaults;
} kinds[KIND_COUNT] = {
    [KIND_HARDWARE] = {"hw", USUAL},
    [KIND_SOFTWARE] = {"sw", USUAL | FIELD(BPF_OUTPUT)},
    [KIND_TRACEPOINT] = {"trace", WHO_AND_WHEN | FIELD(TRACE)},
    [KIND_RAW] = {"raw", USUAL | MEMORY},
    [KIND_BREAKPOINT] = {"break", USUAL},
    [KIND_SYNTHETIC] = {"synth", WHO_AND_WHEN | WHERE | FIELD(SYNTH)},
    [KIND_OTHER] = {NULL, USUAL},
};

static enum event_kind kind_of(const struct event *event)
{
    static const enum event_kind by_type[] = {KIND_HARDWARE, KIND_SOFTWARE, KIND_TRACEPOINT,
                                              KIND_OTHER,    KIND_RAW,      KIND_BREAKPOINT};
    if (event->attr.type < ARRAY_SIZE(by_type))
        return by_type[event->attr.type];
    return event->attr.type == EVENT_TYPE_SYNTH ? KIND_SYNTHETIC : KIND_OTHER;
}

static bool is_word(const char *word, const char *text, size_t length)
{
    return word && strlen(word) == length && !strncasecmp(word, text, length);
}

static bool refuse_field(const char *name, size_t length, struct error *error)
{
    if (is_word("machine_pid", name, length) || is_word("vcpu", name, length))
        return error_set(error, "perf's field '%.*s' is for guests, which are not supported",
                         (int)length, name);
    struct text names = {0};
    for (enum field field = 0; field < FIELD_COUNT; field++)
        text_printf(&names, "%s%s", field ? ", " : "", field_specs[field].name);
    error_format(error, "there is no field '%.*s'; there are %s", (int)length, name,
                 text_string(&names));
    text_deinit(&names);
    return false;
}

static bool parse_list(const char *list, struct kind_choice *change, struct error *error)
{
    bool relative = false;
    *change = (struct kind_choice){.replaced = !*list};
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        char sign = *list == '+' || *list == '-' ? *list++ : 0;
        size_t length = strcspn(list, ", ");
        enum field field = 0;
        while (field < FIELD_COUNT && !is_word(field_specs[field].name, list, length))
            field++;
        if (field == FIELD_COUNT)
            return refuse_field(list, length, error);
        change->added &= ~FIELD_BIT(field);
        change->removed &= ~FIELD_BIT(field);
        *(sign == '-' ? &change->removed : &change->added) |= FIELD_BIT(field);
        *(sign ? &relative : &change->replaced) = true;
        list += length;
    }
    if (relative && change->replaced)
        return error_set(error, "give every field a + or -, or else none of them");
    return true;
}

bool field_choice_apply(struct field_choice *choice, const char *list, struct error *error)
{
    enum event_kind first = 0, end = KIND_COUNT;
    const char *colon = strchr(list, ':');
    if (colon) {
        while (first < KIND_COUNT && !is_word(kinds[first].prefix, list, colon - list))
            first++;
        if (first == KIND_COUNT)
            return error_set(error, "the types of event are hw, sw, trace, raw, break and synth");
        end = first + 1;
        list = colon + 1;
    } else if (!*list) {
        return error_set(error, "name at least one field");
    }
    struct kind_choice change;
    if (!parse_list(list, &change, error))
        return false;
    for (struct kind_choice *kind = &choice->kinds[first]; kind < &choice->kinds[end]; kind++) {
        if (change.replaced)
            *kind = change;
        kind->added = (kind->added & ~change.removed) | change.added;
        kind->removed = (kind->removed & ~change.added) | change.removed;
    }
    return true;
}

static bool is_recorded(const struct event *event, enum field field)
{
    return !field_specs[field].recorded_by || event_has(event, field_specs[field].recorded_by);
}

static bool check_field(const struct field_choice *choice, const struct recording *recording,
                        enum field field, struct error *error)
{
    const struct event *lacking = NULL;
    vec_each (event, &recording->events) {
        if (event_is_dummy(*event) || !(choice->kinds[kind_of(*event)].added & FIELD_BIT(field)))
            continue;
        if (field == FIELD_TOD && !recording->features.clock.present)
            return error_set(error, "%s has no time of day to print as 'tod': record with -k mono",
                             recording->name);
        if (is_recorded(*event, field) || (*event)->synthesized)
            return true;
        lacking = lacking ?: *event;
    }
    if (!lacking)
        return true;
    const char *flag = field_specs[field].record_flag;
    return error_set(error, "%s: the samples of '%s' have no field '%s'%s%s", recording->name,
                     lacking->name, field_specs[field].name, *flag ? ": record with " : "", flag);
}

bool field_choice_check(const struct field_choice *choice, const struct recording *recording,
                        struct error *error)
{
    if (recording->features.sections[FEATURE_STAT].present)
        return true;
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (!check_field(choice, recording, field, error))
            return false;
    return true;
}

bool event_has_field(const struct event *event, enum field field)
{
    field_set bit = FIELD_BIT(field);
    if (bit & FIELD(TRACE))
        return kind_of(event) == KIND_TRACEPOINT;
    if (bit & FIELD(SYNTH))
        return kind_of(event) == KIND_SYNTHETIC;
    if (bit & FIELD(BPF_OUTPUT))
        return kind_of(event) == KIND_SOFTWARE && event->attr.config == SOFTWARE_BPF_OUTPUT;
    if (bit & FIELD(CALLINDENT))
        return event_is_branches(event);
    if (bit & (FIELD(FLAGS) | FIELD(IPC)))
        return event->synthesized;
    if (bit & BRANCH_STACK_FIELDS)
        return event_has(event, SAMPLE_BRANCH_STACK);
    return is_recorded(event, field);
}

/* Of several fields that are one in different forms, the first is printed. */
static field_set keep_first(field_set fields, field_set forms)
{
    field_set chosen = fields & forms;
    return (fields & ~forms) | (chosen & -chosen);
}

field_set field_choice_for(const struct field_choice *choice, const struct event *event,
                           bool with_stack)
{
    enum event_kind kind = kind_of(event);
    const struct kind_choice *chosen = &choice->kinds[kind];
    field_set defaults = chosen->replaced ? 0 : kinds[kind].defaults;
    if (!chosen->replaced && !chosen->added && !chosen->removed) {
        defaults |= with_stack ? WHERE : 0;
        defaults |= event_is_branches(event) ? FIELD(ADDR) : 0;
    }
    /* A field that was asked for by name keeps its column, even where it holds nothing. */
    field_set kept_empty = ~(FIELD(TRACE) | FIELD(SYNTH) | FIELD(BPF_OUTPUT) | FIELD(CALLINDENT));
    field_set fields = (defaults & ~chosen->removed) | chosen->added;
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (!event_has_field(event, field) && !(chosen->added & kept_empty & FIELD_BIT(field)))
            fields &= ~FIELD_BIT(field);
    if (fields & FIELD(DSOFF))
        fields |= FIELD(DSO);
    return keep_first(fields, BRANCH_STACK_FIELDS);
}
