#include "script/stream/stat_counts.h"

enum { TERM_SCALE = 2 };

static int32_t cpu_number(uint16_t recorded)
{
    return recorded == UINT16_MAX ? -1 : recorded;
}

/* The file holds running totals. */
static void subtract_last_round(struct stat_counts *counters, struct stat_count *counter)
{
    uint32_t place[] = {counter->event->index, counter->thread_index, counter->cpu_index};
    uint32_t id = intern(&counters->places, place, sizeof place);
    if (id == counters->totals.count)
        vec_push(&counters->totals, (struct stat_count){0});
    struct stat_count last = counters->totals.items[id];
    counters->totals.items[id] = *counter;
    counter->value -= MIN(last.value, counter->value);
    counter->enabled -= MIN(last.enabled, counter->enabled);
    counter->running -= MIN(last.running, counter->running);
}

static void add_count(struct stat_counts *counters, const struct event *event,
                      const struct sideband *record)
{
    struct stat_count counter = {
        .event = event,
        .cpu = -1,
        .thread = -1,
        .value = record->stat.value,
        .enabled = record->stat.enabled,
        .running = record->stat.running,
        .thread_index = record->stat.thread_index,
        .cpu_index = record->stat.cpu_index,
    };
    /* An uncore or hybrid event counts on CPUs of its own. */
    if (counter.cpu_index < event->cpu_count)
        counter.cpu = cpu_number(event->cpus[counter.cpu_index]);
    else if (counter.cpu_index < counters->cpus.count)
        counter.cpu = counters->cpus.items[counter.cpu_index];
    if (counter.thread_index < counters->threads.count)
        counter.thread = counters->threads.items[counter.thread_index];
    subtract_last_round(counters, &counter);
    if (counters->scaled && counter.running < counter.enabled) {
        double whole = (double)counter.value * (double)counter.enabled / (double)counter.running;
        counter.value = !counter.running ? 0 : whole < 0x1p64 ? (uint64_t)whole : UINT64_MAX;
    }
    vec_push(&counters->round, counter);
}

static int compare_counters(const void *left, const void *right)
{
    const struct stat_count *a = left, *b = right;
    return COMPARE(a->event->index, b->event->index)
               ?: COMPARE(a->thread_index, b->thread_index) ?: COMPARE(a->cpu_index, b->cpu_index);
}

void stat_counts_apply(struct stat_counts *counters, const struct recording *recording,
                       const struct sideband *record)
{
    if (record->type == RECORD_THREAD_MAP) {
        counters->threads.count = 0;
        for (uint32_t i = 0; i < record->thread_map.count; i++)
            vec_push(&counters->threads, (int32_t)record->thread_map.entries[i].pid);
    } else if (record->type == RECORD_CPU_MAP) {
        counters->cpus.count = 0;
        for (uint32_t i = 0; i < record->cpu_map.count; i++)
            vec_push(&counters->cpus, cpu_number(record->cpu_map.cpus[i]));
    } else if (record->type == RECORD_STAT_CONFIG) {
        for (uint32_t i = 0; i < record->stat_config.count; i++)
            if (record->stat_config.terms[i].tag == TERM_SCALE)
                counters->scaled = record->stat_config.terms[i].value;
    } else if (record->type == RECORD_STAT) {
        const struct event *event = recording_event_by_id(recording, record->stat.id);
        if (event)
            add_count(counters, event, record);
    } else if (record->type == RECORD_STAT_ROUND) {
        vec_sort(&counters->round, compare_counters);
    }
}

void stat_counts_deinit(struct stat_counts *counters)
{
    vec_deinit(&counters->round);
    intern_deinit(&counters->places);
    vec_deinit(&counters->totals);
    vec_deinit(&counters->cpus);
    vec_deinit(&counters->threads);
}
