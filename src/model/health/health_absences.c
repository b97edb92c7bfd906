#include "model/health/health_absences.h"

#include <inttypes.h>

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
static uint64_t count_throttled(const struct recording *recording, uint64_t *by_event)
{
    uint64_t all = 0;
    struct intern_table streams = {0};
    VEC(uint64_t) paused_since = {0};
    size_t count = recording->record_counts[RECORD_THROTTLE] ? recording->sideband_count : 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t type = recording_sideband_type(recording, i);
        if (type != RECORD_THROTTLE && type != RECORD_UNTHROTTLE)
            continue;
        struct sideband record;
        recording_sideband(recording, i, &record);
        uint32_t stream = intern_u64(&streams, record.throttle.stream_id);
        if (stream == paused_since.count)
            vec_push(&paused_since, 0);
        uint64_t *since = &paused_since.items[stream];
        uint64_t missed = type == RECORD_THROTTLE;
        if (type == RECORD_UNTHROTTLE && *since && record.throttle.time > *since)
            missed = MAX(samples_in_pause(record.event, record.throttle.time - *since), 1) - 1;
        *since = type == RECORD_THROTTLE ? record.throttle.time : 0;
        all += missed;
        if (record.event)
            by_event[record.event->index] += missed;
    }
    intern_deinit(&streams);
    vec_deinit(&paused_since);
    return all;
}

/* Events share a buffer, so only LOST_SAMPLES records tell whose they were. */
static uint64_t count_lost(const struct recording *recording, uint64_t *by_event)
{
    vec_each (event, &recording->events)
        by_event[(*event)->index] = (*event)->lost_samples;
    return MAX(recording->lost_records, recording->lost_samples);
}

static uint64_t count_orphans(const struct recording *recording, uint64_t *by_event UNUSED)
{
    return recording->orphan_samples;
}

static bool has_own_buffer_size(const struct recording *recording)
{
    vec_each (word, &recording->features.command_line) {
        if (!strcmp(*word, "--"))
            break;
        if (!strncmp(*word, "-m", 2) || !strncmp(*word, "--mmap-pages", strlen("--mmap-pages")))
            return true;
    }
    return false;
}

static void advise_on_loss(const struct recording *recording, struct text *out)
{
    bool has_dumps = false;
    bool has_rate = false;
    vec_each (event, &recording->events) {
        bool has_samples = (*event)->record_counts[RECORD_SAMPLE];
        has_dumps |= has_samples && event_has(*event, SAMPLE_STACK_USER);
        has_rate |= has_samples && (*event)->attr.type != EVENT_TYPE_TRACEPOINT;
    }
    text_append(out, has_own_buffer_size(recording) ? "record with a still larger buffer (-m)"
                                                    : "record with a larger buffer (-m 1024)");
    if (has_rate)
        text_append(out, has_dumps ? ", a lower frequency (-F)" : " or a lower frequency (-F)");
    if (has_dumps)
        text_append(out, " or a smaller stack dump");
}

static const struct absence {
    /* In all, and as far as it is known for each event. */
    uint64_t (*count)(const struct recording *recording, uint64_t *by_event);
    const char *counted;
    struct health_finding wording;
    void (*advise)(const struct recording *recording, struct text *out); /* or NULL */
} absences[] = {
    {count_lost,
     "records",
     {"samples lost", "were lost because perf could not write them fast enough", .percent = 0},
     advise_on_loss},
    {count_throttled,
     "samples, by estimate",
     {"throttled", "were never taken because the kernel throttled the event",
      "record with a lower frequency (-F), or raise kernel.perf_event_max_sample_rate with sysctl",
      .percent = 0},
     NULL},
    {count_orphans,
     "samples",
     {"samples skipped", "belong to no event of the recording, and were left out",
      "copy the recording again, or record again", .always_warn = true},
     NULL},
};

/* What one recording lacks, in all or of one event. */
struct shortfall {
    const struct recording *recording;
    const char *event;
    uint64_t absent, present;
};

static double total_of(const struct shortfall *shortfall)
{
    return (double)shortfall->absent + (double)shortfall->present;
}

static double share_of(const struct shortfall *shortfall)
{
    return shortfall->absent ? (double)shortfall->absent / total_of(shortfall) : 0;
}

static void add_finding(struct health *health, const struct absence *absence,
                        const struct shortfall *shortfalls, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += total_of(&shortfalls[i]);
    struct health_finding finding = absence->wording;
    struct text remedy = {0};
    VEC(struct health_culprit) culprits = {0};
    for (const struct shortfall *each = shortfalls; each < shortfalls + count; each++) {
        if (!each->absent)
            continue;
        if (absence->advise && !culprits.count) {
            absence->advise(each->recording, &remedy);
            finding.remedy = text_string(&remedy);
        }
        vec_push(&culprits, {each->recording->name,
                             xasprintf("%" PRIu64 " %s", each->absent, absence->counted),
                             100 * (double)each->absent / total});
        finding.percent += vec_last(&culprits)->percent;
    }
    finding.event = shortfalls->event;
    finding.culprits = culprits.items;
    finding.culprit_count = culprits.count;
    health_add(health, &finding);
    vec_each (culprit, &culprits)
        free((char *)culprit->detail);
    vec_deinit(&culprits);
    text_deinit(&remedy);
}

/* Returns what it lacks in all, and updates WORST if one of its several events lacks more. */
static struct shortfall count_absent(const struct absence *absence,
                                     const struct recording *recording, struct shortfall *worst)
{
    uint64_t *by_event = NEW(uint64_t, recording->events.count);
    struct shortfall all = {recording, NULL, absence->count(recording, by_event),
                            recording->sample_count};
    vec_each (event, &recording->events) {
        struct shortfall own = {recording, (*event)->name, by_event[(*event)->index],
                                (*event)->record_counts[RECORD_SAMPLE]};
        if (own.present < all.present && own.present >= HEALTH_FEWEST_SAMPLES &&
            share_of(&own) > share_of(worst))
            *worst = own;
    }
    free(by_event);
    return all;
}

void health_add_absences(struct health *health, struct input *const *inputs, size_t count)
{
    struct shortfall *by_input = NEW(struct shortfall, count);
    for (const struct absence *absence = absences; absence < absences + ARRAY_SIZE(absences);
         absence++) {
        struct shortfall worst = {0};
        double absent = 0;
        double total = 0;
        for (size_t i = 0; i < count; i++) {
            by_input[i] = count_absent(absence, inputs[i]->recording, &worst);
            absent += (double)by_input[i].absent;
            total += total_of(&by_input[i]);
        }
        if (share_of(&worst) * total > absent)
            add_finding(health, absence, &worst, 1);
        else if (absent > 0)
            add_finding(health, absence, by_input, count);
    }
    free(by_input);
}
