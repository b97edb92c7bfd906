#include "perfdata/sample_run.h"

#include "perfdata/store.h"

enum { WORD = sizeof(uint64_t), NEEDED = SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME };

static bool can_form_runs(const struct recording *recording, const struct event *event)
{
    return !recording->swapped && (event->attr.sample_type & NEEDED) == NEEDED &&
           !event_has(event, ~(uint64_t)(SAMPLE_HEAD_FIELDS | SAMPLE_CALLCHAIN)) &&
           !event_flag(event, ATTR_DEFER_CALLCHAIN) && !event_is_bpf_output(event);
}

/* The address and the thread come just before the time; the CPU and the period end the head. */
void sample_run_parse(const struct recording *recording, const struct sample *like,
                      struct cursor *chunk, uint64_t locator, size_t most, struct sample_run *run)
{
    const struct event *event = like->event;
    run->count = 0;
    if (!can_form_runs(recording, event) || (uintptr_t)chunk->at % WORD)
        return;
    const size_t head = event->head_size, time_at = event->time_offset;
    const size_t period_at = event_has(event, SAMPLE_PERIOD) ? head - WORD : 0;
    const size_t cpu_at = event_has(event, SAMPLE_CPU) ? (period_at ?: head) - WORD : 0;
    const size_t least = head + (event_has(event, SAMPLE_CALLCHAIN) ? WORD : 0);
    const bool has_ids = recording->store->id_offset;
    const uint8_t *at = chunk->at, *const end = chunk->end;
    uint64_t thread, earliest = UINT64_MAX, latest = 0, period_sum = 0;
    memcpy(&thread, (int32_t[]){like->pid, like->tid}, sizeof thread);
    locator += cursor_position(chunk);
    struct run_sample *next = run->samples, *last = next + MIN(most, LONGEST_SAMPLE_RUN);
    for (; next < last && (size_t)(end - at) >= least; next++) {
        struct record record = record_at(at, false, 0);
        if (record.type != RECORD_SAMPLE || record.size < least || record.size > end - at ||
            record.size % WORD || load_u64(at + time_at - WORD, false) != thread ||
            (has_ids && sample_event(recording, &record) != event))
            break;
        uint64_t time = load_u64(at + time_at, false);
        uint64_t period = period_at ? load_u64(at + period_at, false) : event->attr.sample_period;
        uint64_t words = least > head ? load_u64(at + head, false) : 0;
        if (!time_or_zero(time) || period > UINT32_MAX || words > (record.size - least) / WORD)
            break;
        record_prefetch_ahead(&record);
        int32_t cpu = -1;
        if (cpu_at)
            memcpy(&cpu, at + cpu_at, sizeof cpu);
        *next = (struct run_sample){load_u64(at + time_at - 2 * WORD, false),
                                    time,
                                    period,
                                    locator,
                                    (const uint64_t *)(const void *)(at + least),
                                    cpu,
                                    (uint16_t)words,
                                    record.misc & MISC_CPUMODE_MASK};
        earliest = MIN(earliest, time);
        latest = MAX(latest, time);
        period_sum += period;
        at += record.size;
        locator += record.size;
    }
    chunk->at = at;
    run->count = (size_t)(next - run->samples);
    run->earliest = earliest;
    run->latest = latest;
    run->period_sum = period_sum;
}

void sample_become(const struct recording *recording, struct sample *like,
                   const struct run_sample *sample)
{
    like->moment = (struct moment){recording->ordered_by_time ? sample->time : 0, sample->locator};
    like->ip = sample->ip;
    like->time = sample->time;
    like->period = sample->period;
    like->cpu = sample->cpu;
    like->cpumode = sample->cpumode;
    like->callchain = sample->callchain;
    like->callchain_count = sample->callchain_count;
}
