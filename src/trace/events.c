#include "trace/events.h"

#include "base/text.h"

#include <endian.h>

#define MODES (1ULL << ATTR_EXCLUDE_KERNEL | 1ULL << ATTR_EXCLUDE_USER | 1ULL << ATTR_EXCLUDE_HV)
#define MACHINES (1ULL << ATTR_EXCLUDE_HOST | 1ULL << ATTR_EXCLUDE_GUEST)

uint64_t trace_period(const struct trace_setup *setup, const struct itrace_options *options)
{
    return options->unit == PERIOD_NANOSECONDS ? trace_ticks_in(setup, options->period)
                                               : options->period;
}

/* The name gets the modifiers of the traced event, such as ":u". */
static const struct event *add_hardware(struct recording *recording, const char *name,
                                        struct event_attr attr, uint64_t config)
{
    static const struct {
        enum attr_flag exclusion;
        char letter;
        uint64_t kin;
    } modifiers[] = {
        {ATTR_EXCLUDE_KERNEL, 'k', MODES},   {ATTR_EXCLUDE_USER, 'u', MODES},
        {ATTR_EXCLUDE_HV, 'h', MODES},       {ATTR_EXCLUDE_HOST, 'H', MACHINES},
        {ATTR_EXCLUDE_GUEST, 'G', MACHINES},
    };
    struct text full = {0};
    text_append(&full, name);
    for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++)
        if (attr.flags & modifiers[i].kin && !(attr.flags >> modifiers[i].exclusion & 1))
            text_printf(&full, "%s%c", full.length == strlen(name) ? ":" : "", modifiers[i].letter);
    attr.config = config;
    const struct event *event = recording_add_event(recording, text_string(&full), &attr);
    text_deinit(&full);
    return event;
}

static void add_raw_events(struct trace_events *events, struct recording *recording,
                           struct event_attr attr, unsigned flags, bool has_power_events)
{
    static const struct {
        enum step_kind kind;
        const char *name;
        unsigned flag;
        bool is_power_state;
    } rows[] = {
        {STEP_PTWRITE, "ptwrite", ITRACE_PTWRITES, false},
        {STEP_CBR, "cbr", ITRACE_POWER, false},
        {STEP_PSB, "psb", ITRACE_POWER, false},
        {STEP_MWAIT, "mwait", ITRACE_POWER, true},
        {STEP_PWRE, "pwre", ITRACE_POWER, true},
        {STEP_EXSTOP, "exstop", ITRACE_POWER, true},
        {STEP_PWRX, "pwrx", ITRACE_POWER, true},
    };
    attr.type = EVENT_TYPE_SYNTH;
    attr.sample_type |= SAMPLE_RAW;
    for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
        attr.config = rows[i].kind - STEP_PTWRITE;
        if (flags & rows[i].flag && (has_power_events || !rows[i].is_power_state))
            events->by_step[rows[i].kind] = recording_add_event(recording, rows[i].name, &attr);
    }
}

void trace_events_add(struct trace_events *events, struct recording *recording,
                      const struct trace_setup *setup, const struct itrace_options *options)
{
    const struct event_attr *traced = &setup->event->attr;
    struct event_attr attr = {
        .type = EVENT_TYPE_HARDWARE,
        .size = sizeof attr,
        .sample_period = 1,
        .sample_type =
            SAMPLE_IP | SAMPLE_TID | SAMPLE_PERIOD | (setup->timeless ? 0 : SAMPLE_TIME) |
            (traced->sample_type & (SAMPLE_IDENTIFIER | (setup->per_cpu ? SAMPLE_CPU : 0))),
        .flags = traced->flags & (MODES | MACHINES | 1ULL << ATTR_SAMPLE_ID_ALL),
    };
    *events = (struct trace_events){0};
    if (options->flags & ITRACE_BRANCHES) {
        struct event_attr with_target = attr;
        with_target.sample_type |= SAMPLE_ADDR;
        events->by_step[STEP_BRANCH] =
            add_hardware(recording, "branches", with_target, HARDWARE_BRANCHES);
    }
    attr.sample_type |= (options->callchain_depth ? SAMPLE_CALLCHAIN : 0) |
                        (options->branch_stack_depth ? SAMPLE_BRANCH_STACK : 0);
    attr.sample_period = trace_period(setup, options);
    if (options->flags & ITRACE_INSTRUCTIONS)
        events->instructions = add_hardware(recording, "instructions", attr, HARDWARE_INSTRUCTIONS);
    if (options->flags & ITRACE_CYCLES)
        events->cycles = add_hardware(recording, "cycles", attr, HARDWARE_CYCLES);

    attr.sample_type &= ~(uint64_t)SAMPLE_PERIOD;
    attr.sample_period = 1;
    attr.config = HARDWARE_INSTRUCTIONS;
    if (options->flags & ITRACE_TRANSACTIONS)
        events->by_step[STEP_TRANSACTION] = recording_add_event(recording, "transactions", &attr);
    add_raw_events(events, recording, attr, options->flags, setup->has_power_events);
}

uint32_t trace_raw_data(const struct trace_setup *setup, const struct step *step,
                        uint8_t out[MAX_RAW_SIZE])
{
    uint32_t head = step->has_address && (step->kind == STEP_PTWRITE || step->kind == STEP_EXSTOP);
    uint64_t payload = step->payload;
    if (step->kind == STEP_CBR) {
        head = (uint32_t)payload | setup->nominal_ratio << 16;
        payload = (uint32_t)((payload & 0xff) * setup->bus_kilohertz);
    }
    head = htole32(head);
    payload = htole64(payload);
    memcpy(out, &head, sizeof head);
    memcpy(out + sizeof head, &payload, sizeof payload);
    return step->kind == STEP_EXSTOP ? sizeof head : MAX_RAW_SIZE;
}
