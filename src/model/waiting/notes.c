#include "model/waiting/notes.h"

#include "model/waiting/waits.h"
#include "perfdata/side_folder.h"

enum {
    SOFTWARE_CONTEXT_SWITCHES = 3,
    /* common_flags */
    IN_HARD_INTERRUPT = 0x08 | 0x40,
    IN_SOFT_INTERRUPT = 0x10,
    /* prev_state. Before Linux 4.14 an idle kernel thread was uninterruptible, with NO_LOAD. */
    TASK_STATE_BITS = 0xff,
    TASK_UNINTERRUPTIBLE = 0x02,
    TASK_ENDED = 0x10 | 0x20,
    TASK_NO_LOAD = 0x400,
    MAX_ERRNO = 4095,
};

static const struct {
    const char *name;
    enum note_kind kind;
    const char *detail, *other;
} tracepoint_roles[] = {
    {"sched_switch", NOTE_SWITCH_SAMPLE, "prev_state", "next_pid"},
    {"sched_waking", NOTE_WAKING, "common_flags", "pid"},
    {"sched_wakeup", NOTE_WAKING, "common_flags", "pid"},
    {"sys_enter", NOTE_SYSTEM_ENTER, NULL, "id"},
    {"sys_exit", NOTE_SYSTEM_EXIT, NULL, "ret"},
};

/* Sampled at a frequency, switches would be missing at random. */
static bool records_every_hit(const struct event *event)
{
    return !event_flag(event, ATTR_FREQ) && event->attr.sample_period <= 1;
}

static struct event_role tracepoint_role(const struct format_file *format)
{
    struct event_role role = {NOTE_NONE};
    for (size_t i = 0; i < ARRAY_SIZE(tracepoint_roles); i++) {
        const char *detail = tracepoint_roles[i].detail;
        if (format_is_named(format, tracepoint_roles[i].name) &&
            format_slot(format, tracepoint_roles[i].other, &role.other) &&
            (!detail || format_slot(format, detail, &role.detail)))
            role.kind = tracepoint_roles[i].kind;
    }
    return role;
}

static void plan_tracepoints(struct note_plan *plan, const struct recording *recording)
{
    struct tracing_data tracing;
    struct error shown_by_script;
    tracing_data_init(&tracing, recording, &shown_by_script);
    plan->big_endian = tracing.big_endian;
    bool has_waking = false;
    vec_each (each, &recording->events) {
        const struct format_file *format = tracing_data_format(&tracing, *each);
        has_waking |= format && format_is_named(format, "sched_waking");
    }
    vec_each (each, &recording->events) {
        const struct format_file *format = tracing_data_format(&tracing, *each);
        struct event_role *role = &plan->roles[(*each)->index];
        struct span_probe probe;
        if (!format || !records_every_hit(*each) || !event_has(*each, SAMPLE_RAW))
            continue;
        if (!span_probe_of(recording, *each, &probe)) {
            if (!has_waking || !format_is_named(format, "sched_wakeup"))
                *role = tracepoint_role(format);
        } else if (probe.number < MAX_SPAN_FUNCTIONS && format_slot(format, "sp", &role->other)) {
            role->kind = probe.is_entry ? NOTE_ENTER : NOTE_LEAVE;
            role->span = (uint8_t)probe.number;
            plan->spans[probe.number] = probe;
        }
        plan->has_switch_events |= role->kind == NOTE_SWITCH_SAMPLE;
    }
    tracing_data_deinit(&tracing);
}

static bool counts_cycles(const struct event *event)
{
    /* A hybrid CPU's PMU lies in the upper half. */
    return event->attr.type == EVENT_TYPE_HARDWARE &&
           (uint32_t)event->attr.config == HARDWARE_CYCLES;
}

static void plan_counters(struct note_plan *plan, const struct recording *recording)
{
    const struct event *clock = NULL;
    vec_each (each, &recording->events)
        if (!clock && event_is_clock(*each))
            clock = *each;
    vec_each (each, &recording->events) {
        const struct event *event = *each;
        struct event_role *role = &plan->roles[event->index];
        if (clock ? event == clock : counts_cycles(event))
            role->kind = NOTE_TICK;
        else if (event->is_off_cpu && !plan->has_records)
            role->kind = NOTE_OFF_CPU;
        else if (event->attr.type == EVENT_TYPE_SOFTWARE &&
                 event->attr.config == SOFTWARE_CONTEXT_SWITCHES && records_every_hit(event) &&
                 plan->has_records && !plan->has_switch_events)
            role->kind = NOTE_SWITCH_SAMPLE;
        plan->has_off_cpu |= role->kind == NOTE_OFF_CPU;
    }
}

static void note_plan_init(struct note_plan *plan, const struct recording *recording)
{
    *plan = (struct note_plan){.roles = NEW(struct event_role, recording->events.count)};
    plan->has_records =
        recording->record_counts[RECORD_SWITCH] || recording->record_counts[RECORD_SWITCH_CPU_WIDE];
    /* A thread that sleeps throughout leaves no record, though they were asked for. */
    vec_each (event, &recording->events)
        plan->has_records |= event_flag(*event, ATTR_CONTEXT_SWITCH);
    plan_tracepoints(plan, recording);
    plan_counters(plan, recording);
}

void input_notes_init(struct input_notes *notes, const struct recording *recording)
{
    *notes = (struct input_notes){0};
    if (!recording->ordered_by_time)
        return;
    note_plan_init(&notes->plan, recording);
    if (!note_plan_has_switches(&notes->plan) && !notes->plan.has_off_cpu)
        return;
    notes->chunk_count = recording->chunks.count;
    notes->by_chunk = NEW(struct notes, notes->chunk_count);
    notes->snapshots = NEW(bucket_id, recording->side ? recording->side->snapshots.count : 0);
}

void input_notes_deinit(struct input_notes *notes)
{
    for (size_t i = 0; i < notes->chunk_count; i++) {
        vec_deinit(&notes->by_chunk[i].list);
        vec_deinit(&notes->by_chunk[i].loose);
    }
    free(notes->by_chunk);
    free(notes->snapshots);
    free(notes->plan.roles);
}

static bool recording_is_of_wall_time(const struct recording *recording)
{
    if (!recording->ordered_by_time)
        return false;
    struct note_plan plan;
    note_plan_init(&plan, recording);
    unsigned counts[NOTE_OFF_CPU + 1] = {0};
    for (size_t i = 0; i < recording->events.count; i++)
        counts[plan.roles[i].kind]++;
    bool polled = recording->side && recording->side->lacks & LACKS_SCHEDULER;
    /* Wake-ups by interrupts are an event of their own, since they need no stack. */
    bool is_wall = plan.has_records && counts[NOTE_TICK] &&
                   (polled || (plan.has_switch_events && counts[NOTE_WAKING] == 2));
    free(plan.roles);
    return is_wall;
}

bool input_is_of_wall_time(struct input *input)
{
    if (input->wall_time == WALL_TIME_UNASKED)
        input->wall_time =
            recording_is_of_wall_time(input->recording) ? WALL_TIME_YES : WALL_TIME_NO;
    return input->wall_time == WALL_TIME_YES;
}

bool inputs_are_of_wall_time(struct input *const *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!input_is_of_wall_time(inputs[i]))
            return false;
    return count;
}

static uint8_t state_after(uint64_t previous)
{
    if (!(previous & TASK_STATE_BITS))
        return STATE_QUEUED;
    if (previous & TASK_UNINTERRUPTIBLE && !(previous & TASK_NO_LOAD))
        return STATE_DISK;
    return previous & TASK_ENDED ? STATE_SLEEPING | NOTE_DEAD : STATE_SLEEPING;
}

static uint8_t waking_context_of(uint64_t flags)
{
    if (flags & IN_HARD_INTERRUPT)
        return WAKING_IN_INTERRUPT;
    return flags & IN_SOFT_INTERRUPT ? WAKING_IN_SOFT_INTERRUPT : WAKING_IN_THREAD;
}

static uint16_t timeout_in(const struct sample *sample, unsigned number)
{
    uint64_t value;
    if (!sample_reg(&sample->user_regs, number, &value))
        return TIMEOUT_UNKNOWN;
    return (int32_t)value < 0 ? TIMEOUT_NEVER : (uint16_t)MIN((uint32_t)value, LONGEST_TIMEOUT);
}

static struct timeouts timeouts_of(const struct sample *sample)
{
    enum { X86_DX = 3, X86_R10 = 18 }; /* perf's numbers */
    return (struct timeouts){timeout_in(sample, X86_DX), timeout_in(sample, X86_R10)};
}

void notes_add_sample(struct notes *notes, const struct note_plan *plan,
                      const struct sample *sample, uint32_t ordinal)
{
    const struct event_role *role = &plan->roles[sample->event->index];
    if (role->kind == NOTE_OFF_CPU)
        vec_push(&notes->loose, {sample->time, sample->period, ordinal});
    if (role->kind == NOTE_NONE || role->kind == NOTE_OFF_CPU || !sample->time)
        return;
    int64_t other = slot_read(role->other, sample, plan->big_endian);
    uint64_t detail = (uint64_t)slot_read(role->detail, sample, plan->big_endian);
    struct note note = {
        sample->time, ordinal,   sample->tid, {(int32_t)other}, cpu_number(sample->cpu),
        role->kind,   role->span};
    if (role->kind == NOTE_SWITCH_SAMPLE)
        note.detail = role->detail.size ? state_after(detail) : STATE_UNKNOWN;
    else if (role->kind == NOTE_WAKING)
        note.detail = waking_context_of(detail);
    else if (role->kind == NOTE_SYSTEM_EXIT)
        note.other = other < 0 && other >= -MAX_ERRNO ? (int32_t)-other : 0;
    if (role->kind == NOTE_SWITCH_SAMPLE && plan->has_records)
        note.timeouts = timeouts_of(sample);
    vec_push(&notes->list, note);
}

void notes_add_switch(struct notes *notes, const struct sideband *record)
{
    bool out = record->context_switch.out;
    uint8_t state = record->context_switch.preempted ? STATE_QUEUED : STATE_SLEEPING;
    struct note *last = notes->list.count ? vec_last(&notes->list) : NULL;
    if (out && last && last->kind == NOTE_SWITCH_SAMPLE && last->tid == record->tid &&
        !(last->detail & NOTE_HAS_RECORD))
        last->detail = (last->detail == STATE_UNKNOWN ? state : last->detail) | NOTE_HAS_RECORD;
    else if (record->time)
        vec_push(&notes->list, {record->time,
                                NO_ID,
                                record->tid,
                                {0},
                                cpu_number(record->cpu),
                                out ? NOTE_SWITCH_OUT : NOTE_SWITCH_IN,
                                state});
}

void notes_settle(struct notes *notes, const bucket_id *buckets)
{
    vec_each (note, &notes->list)
        if (note->bucket != NO_ID)
            note->bucket = buckets[note->bucket];
    vec_each (note, &notes->loose)
        note->bucket = buckets[note->bucket];
    if (notes->list.count < notes->list.capacity) {
        notes->list.capacity = notes->list.count;
        notes->list.items =
            xreallocarray(notes->list.items, notes->list.count, sizeof(struct note));
    }
}
