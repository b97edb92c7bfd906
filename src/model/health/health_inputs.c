#include "model/health/health_inputs.h"

#include <inttypes.h>

static const struct {
    const char *label, *state, *remedy;
} damage_wordings[] = {
    [DAMAGE_CUT] = {"file incomplete", "incomplete",
                    "every whole record is shown; for the rest, copy the file again, or check that "
                    "the disk was not full"},
    [DAMAGE_UNFINISHED] = {"file incomplete", "incomplete",
                           "every whole record is shown; let perf finish, or stop it with Ctrl-C "
                           "and not with SIGKILL"},
    [DAMAGE_GARBAGE] = {"file incomplete", "incomplete",
                        "the records before the damage are shown; copy the file again"},
    [DAMAGE_MALFORMED] = {"file damaged", "damaged",
                          "all else is shown; copy the file again, or record again"},
};

static void add_damage(struct health *health, const struct recording *recording)
{
    vec_each (damage, &recording->damage) {
        const char *state = damage_wordings[damage->kind].state;
        char *problem = strstr(damage->sentence, state)
                            ? xasprintf("%s: %s", recording->name, damage->sentence)
                            : xasprintf("%s is %s: %s", recording->name, state, damage->sentence);
        health_add(health, &(struct health_finding){damage_wordings[damage->kind].label, problem,
                                                    damage_wordings[damage->kind].remedy,
                                                    .always_warn = true});
        free(problem);
    }
}

static void add_wrong_lines(struct health *health, const struct objects *objects)
{
    for (uint32_t id = 0; id < objects_count(objects); id++) {
        const struct object_status *status = object_known_status(objects_at(objects, id));
        if (status && status->has_wrong_line)
            health_add(health,
                       &(struct health_finding){"wrong symbol line", status->reason,
                                                "the other lines are used; mend or remove that one",
                                                .always_warn = true});
    }
}

/* Where it costs a binary its names too, the tally has a finding with the share. */
static void add_stale_debug_files(struct health *health, const struct objects *objects)
{
    for (uint32_t id = 0; id < objects_count(objects); id++) {
        const struct object *object = objects_at(objects, id);
        const struct object_status *status = object_known_status(object);
        const char *stale = object_stale_debug_file(object);
        if (!stale || !status || status->state != OBJECT_FINE)
            continue;
        char *problem = xasprintf("%s has no source lines because of a mismatch: %s",
                                  object_short_name(object), stale);
        health_add(health, &(struct health_finding){"debug file mismatch", problem,
                                                    "replace it with that of the build that ran",
                                                    .always_warn = true});
        free(problem);
    }
}

/* The samples that EVENT would have taken in a pause, where its rate is known. */
static uint64_t samples_in_pause(const struct event *event, uint64_t nanoseconds)
{
    /* The kernel lets the event go on at the next tick. What is longer, the thread slept. */
    enum { LONGEST_TICK = 10000000 };
    nanoseconds = MIN(nanoseconds, LONGEST_TICK);
    if (event && event_flag(event, ATTR_FREQ))
        return nanoseconds * MIN(event->attr.sample_period, UINT32_MAX) / 1000000000;
    if (event && event_is_clock(event) && event->attr.sample_period)
        return nanoseconds / event->attr.sample_period;
    return 0;
}

/* An estimate: each pause counts as one sample at least. */
static uint64_t throttled_samples(const struct recording *recording)
{
    uint64_t missed = recording->record_counts[RECORD_THROTTLE];
    struct intern_table streams = {0};
    VEC(uint64_t) paused_since = {0};
    for (size_t i = 0; missed && i < recording->sideband_count; i++) {
        uint32_t type = recording_sideband_type(recording, i);
        if (type != RECORD_THROTTLE && type != RECORD_UNTHROTTLE)
            continue;
        struct sideband record;
        recording_sideband(recording, i, &record);
        uint32_t stream = intern_u64(&streams, record.throttle.stream_id);
        if (stream == paused_since.count)
            vec_push(&paused_since, 0);
        uint64_t *since = &paused_since.items[stream];
        if (type == RECORD_UNTHROTTLE && *since && record.throttle.time > *since)
            missed += MAX(samples_in_pause(record.event, record.throttle.time - *since), 1) - 1;
        *since = type == RECORD_THROTTLE ? record.throttle.time : 0;
    }
    intern_deinit(&streams);
    vec_deinit(&paused_since);
    return missed;
}

static uint64_t lost_samples(const struct recording *recording)
{
    return MAX(recording->lost_records, recording->lost_samples);
}

static uint64_t orphan_samples(const struct recording *recording)
{
    return recording->orphan_samples;
}

static const struct absence {
    uint64_t (*count)(const struct recording *recording);
    const char *counted;
    struct health_finding wording;
} absences[] = {
    {lost_samples,
     "records",
     {"samples lost", "were lost because perf could not write them fast enough",
      "record with a larger buffer (-m 1024), a lower frequency (-F) or a smaller stack dump",
      .percent = 0}},
    {throttled_samples,
     "samples, by estimate",
     {"throttled", "were never taken because the kernel throttled the event",
      "record with a lower frequency (-F), or raise kernel.perf_event_max_sample_rate with sysctl",
      .percent = 0}},
    {orphan_samples,
     "samples",
     {"samples skipped", "belong to no event of the recording, and were left out",
      "copy the recording again, or record again", .always_warn = true}},
};

static void add_absence(struct health *health, const struct absence *absence,
                        struct input *const *inputs, size_t count)
{
    VEC(struct health_culprit) culprits = {0};
    double absent = 0;
    double present = 0;
    for (size_t i = 0; i < count; i++) {
        const struct recording *recording = inputs[i]->recording;
        uint64_t missed = absence->count(recording);
        present += (double)recording->sample_count;
        absent += (double)missed;
        if (missed)
            vec_push(&culprits,
                     (struct health_culprit){recording->name,
                                             xasprintf("%" PRIu64 " %s", missed, absence->counted),
                                             (double)missed});
    }
    vec_each (culprit, &culprits)
        culprit->percent *= 100 / (absent + present);
    if (culprits.count) {
        struct health_finding finding = absence->wording;
        finding.percent = 100 * absent / (absent + present);
        finding.culprits = culprits.items;
        finding.culprit_count = culprits.count;
        health_add(health, &finding);
    }
    vec_each (culprit, &culprits)
        free((char *)culprit->detail);
    vec_deinit(&culprits);
}

void health_add_inputs(struct health *health, struct input *const *inputs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        add_damage(health, inputs[i]->recording);
        add_wrong_lines(health, inputs[i]->objects);
        add_stale_debug_files(health, inputs[i]->objects);
        vec_each (source, &inputs[i]->sources)
            if ((*source)->diagnose)
                (*source)->diagnose(*source, health);
    }
    for (size_t i = 0; i < ARRAY_SIZE(absences); i++)
        add_absence(health, &absences[i], inputs, count);
}
