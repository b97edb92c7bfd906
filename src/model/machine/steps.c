#include "model/machine/steps.h"

#include "perfdata/reader.h"

bool recording_has_switches(const struct recording *recording)
{
    vec_each (event, &recording->events)
        if (event_flag(*event, ATTR_CONTEXT_SWITCH))
            return true;
    return false;
}

bool recording_check_switches(const struct recording *recording, struct error *error)
{
    return recording_has_switches(recording) ||
           error_set(error,
                     "%s has no switch records, which latency and parallelism need: record with "
                     "`perf record --latency COMMAND`",
                     recording->name);
}

/* Until they are settled, a step's value is the change that its record asks for. */
static void note_switch(void *context, const struct sideband *record)
{
    step_list *steps = context;
    vec_push(steps, {record->moment, record->context_switch.out ? -1 : 1});
}

/* A thread's last switch has no record. Returns whether the switches were here too. */
static bool note_sideband(const struct recording *recording, step_list *steps)
{
    bool has_switches = false;
    for (size_t i = 0; i < recording->sideband_count; i++) {
        uint32_t type = recording_sideband_type(recording, i);
        if (type == RECORD_EXIT) {
            vec_push(steps, {recording_sideband_moment(recording, i), -1});
        } else if (type == RECORD_SWITCH || type == RECORD_SWITCH_CPU_WIDE) {
            struct sideband record;
            recording_sideband(recording, i, &record);
            note_switch(steps, &record);
            has_switches = true;
        }
    }
    return has_switches;
}

/* A file that has changed gives too few; commands ask about that when they end. */
static void note_chunks(const struct recording *recording, struct steps_request request,
                        step_list *steps)
{
    struct reader reader;
    struct sample sample;
    struct error ignored;
    reader_init(&reader, recording);
    reader.take_switch = request.on || request.off ? NULL : note_switch;
    reader.context = steps;
    for (size_t i = 0; i < recording->chunks.count && reader_open_chunk(&reader, i, &ignored); i++)
        while (reader_next_sample(&reader, &sample))
            if (sample.event == request.on || sample.event == request.off)
                vec_push(steps, {sample.moment,
                                 (sample.event == request.on) - (sample.event == request.off)});
    reader_deinit(&reader);
}

static int by_moment(const void *left, const void *right)
{
    return moment_compare(((const struct step *)left)->moment,
                          ((const struct step *)right)->moment);
}

static void add_step(step_list *steps, struct moment moment, int32_t value)
{
    if (!steps->count || vec_last(steps)->value != value)
        vec_push(steps, {moment, value});
}

/* The first thread runs without having been switched in. */
static void count_running(const struct recording *recording, const step_list *changes,
                          step_list *steps)
{
    int64_t cpus = MIN(recording->features.cpus_available ?: UINT16_MAX, UINT16_MAX);
    int64_t running = 1;
    add_step(steps, (struct moment){0}, 1);
    vec_each (change, changes) {
        running += change->value;
        add_step(steps, change->moment, (int32_t)MAX(MIN(running, cpus), 1));
    }
}

/* An event that is both ON and OFF asks for a change of 0, and toggles. */
static void follow_marks(struct steps_request request, const step_list *changes, step_list *steps)
{
    bool is_on = !request.on;
    add_step(steps, (struct moment){0}, is_on);
    vec_each (change, changes) {
        is_on = change->value ? change->value > 0 : !is_on;
        struct moment moment = change->moment;
        moment.locator += is_on != request.keeps_marks;
        add_step(steps, moment, is_on);
    }
}

step_list steps_find(const struct recording *recording, struct steps_request request)
{
    step_list changes = {0};
    step_list steps = {0};
    bool has_marks = request.on || request.off;
    if (has_marks || (recording_has_switches(recording) && !note_sideband(recording, &changes)))
        note_chunks(recording, request, &changes);
    vec_sort(&changes, by_moment);
    if (has_marks)
        follow_marks(request, &changes, &steps);
    else
        count_running(recording, &changes, &steps);
    vec_deinit(&changes);
    return steps;
}

int32_t steps_at(const step_list *steps, struct moment moment)
{
    size_t low = 0;
    for (size_t high = steps->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (moment_before(moment, steps->items[middle].moment))
            high = middle;
        else
            low = middle;
    }
    return steps->items[low].value;
}
