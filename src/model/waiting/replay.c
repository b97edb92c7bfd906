#include "model/waiting/replay.h"

#include "base/heap.h"

#include <malloc.h>

enum { CHUNKS_PER_TRIM = 32 };

/* Notes of one chunk whose times ascend. */
struct run {
    const struct note *next, *end;
    size_t chunk;
};

struct replay {
    const struct recording *recording;
    struct input_notes *notes;
    struct tracker *tracker;
    size_t next_record;
    struct moment record_moment;
};

/* On the whole system, each switch is from the thread that the CPU's last one was to. */
static bool switches_chain_up(const struct input_notes *notes)
{
    int64_t *expected = NEW(int64_t, NO_CPU + 1); /* plus one */
    uint64_t pairs = 0, chained = 0;
    for (size_t chunk = 0; chunk < notes->chunk_count; chunk++) {
        vec_each (note, &notes->by_chunk[chunk].list) {
            if (note->kind != NOTE_SWITCH_SAMPLE)
                continue;
            pairs += expected[note->cpu] != 0;
            chained += expected[note->cpu] == (int64_t)(uint32_t)note->tid + 1;
            expected[note->cpu] = (int64_t)(uint32_t)note->other + 1;
        }
    }
    free(expected);
    return pairs && chained >= pairs - pairs / 10;
}

static struct tracker_rules rules_for(const struct recording *recording,
                                      const struct input_notes *notes)
{
    const struct note_plan *plan = &notes->plan;
    bool follows_command = recording_follows_command(recording);
    struct tracker_rules rules = {.snapshots = notes->snapshots};
    rules.next_switches_in = plan->has_switch_events && !plan->has_records && !follows_command &&
                             switches_chain_up(notes);
    rules.keeps_states = plan->has_records || rules.next_switches_in;
    rules.whole_system = rules.next_switches_in || recording->record_counts[RECORD_SWITCH_CPU_WIDE];
    /* With single threads as its target, perf names their process's first thread too. */
    rules.keeps_silent = !rules.whole_system && !follows_command &&
                         !features_have_word(&recording->features, "-t*") &&
                         !features_have_word(&recording->features, "--tid*");
    rules.exits_wake = plan->has_switch_events;
    return rules;
}

static void find_record(struct replay *replay)
{
    for (; replay->next_record < replay->recording->sideband_count; replay->next_record++) {
        uint32_t type = recording_sideband_type(replay->recording, replay->next_record);
        if (type == RECORD_FORK || type == RECORD_EXIT || type == RECORD_COMM ||
            type == RECORD_LOST) {
            replay->record_moment =
                recording_sideband_moment(replay->recording, replay->next_record);
            return;
        }
    }
}

static void take_record(struct replay *replay)
{
    struct sideband record;
    recording_sideband(replay->recording, replay->next_record++, &record);
    tracker_take_record(replay->tracker, &record);
    find_record(replay);
}

/* At one instant, a thread's notes come after its fork and before its exit. */
static void take_records_until(struct replay *replay, uint64_t time)
{
    while (replay->next_record < replay->recording->sideband_count &&
           (replay->record_moment.time < time ||
            (replay->record_moment.time == time &&
             recording_sideband_type(replay->recording, replay->next_record) != RECORD_EXIT)))
        take_record(replay);
}

/* Notes of one instant come in file order. */
static inline bool comes_before(struct run a, struct run b)
{
    return a.next->time != b.next->time ? a.next->time < b.next->time
           : a.chunk != b.chunk         ? a.chunk < b.chunk
                                        : a.next < b.next;
}

static void take_notes(struct replay *replay, struct job *job)
{
    struct input_notes *notes = replay->notes;
    uint32_t *runs_left = NEW(uint32_t, notes->chunk_count);
    VEC(struct run) runs = {0};
    for (size_t chunk = 0; chunk < notes->chunk_count; chunk++) {
        const struct note *list = notes->by_chunk[chunk].list.items;
        for (size_t first = 0, end = 1; first < notes->by_chunk[chunk].list.count; end++) {
            if (end < notes->by_chunk[chunk].list.count && list[end].time >= list[end - 1].time)
                continue;
            heap_push(&runs, comes_before, {list + first, list + end, chunk});
            runs_left[chunk]++;
            first = end;
        }
    }
    job_begin_stage(job, "Pairing switches", notes->chunk_count);
    for (size_t chunks_done = 0; runs.count && !job_cancelled(job);) {
        struct run run = runs.items[0];
        take_records_until(replay, run.next->time);
        tracker_take_note(replay->tracker, run.next++);
        if (run.next < run.end) {
            heap_replace_first(&runs, comes_before, run);
            continue;
        }
        heap_drop_first(&runs, comes_before);
        if (--runs_left[run.chunk])
            continue;
        vec_deinit(&notes->by_chunk[run.chunk].list);
        job_advance(job, 1);
        if (++chunks_done % CHUNKS_PER_TRIM == 0)
            malloc_trim(0);
    }
    vec_deinit(&runs);
    free(runs_left);
}

/* Without a command, the first of the attached threads; on the whole system, the busiest. */
static uint32_t choose_first_life(const struct waits *waits, bool whole_system)
{
    uint32_t chosen = NO_ID;
    for (uint32_t i = 0; i < waits->lives.count; i++) {
        const struct life *life = &waits->lives.items[i];
        if (life->end > life->start &&
            (chosen == NO_ID ||
             (whole_system &&
              life->time_in[STATE_RUNNING] > waits->lives.items[chosen].time_in[STATE_RUNNING])))
            chosen = i;
    }
    return chosen;
}

struct waits *replay_notes(struct profile *profile, size_t index, struct input_notes *notes,
                           struct stack_facts *facts, struct intern_table *sites, struct job *job)
{
    const struct input *input = profile->inputs[index];
    struct tracker_rules rules = rules_for(input->recording, notes);
    struct replay replay = {input->recording, notes,
                            tracker_create(profile, input, &notes->plan, rules, facts)};
    find_record(&replay);
    if (rules.keeps_states)
        take_notes(&replay, job);
    while (replay.next_record < input->recording->sideband_count)
        take_record(&replay);
    struct waits *waits = tracker_finish(replay.tracker, sites);
    if (waits->first_life == NO_ID)
        waits->first_life = choose_first_life(waits, rules.whole_system);
    waits->lacks_switch_ins = notes->plan.has_switch_events && !rules.keeps_states;
    waits->has_event[WAIT_WALL] = rules.keeps_states;
    waits->has_event[WAIT_WAITING] = rules.keeps_states || notes->plan.has_off_cpu;
    waits->has_event[WAIT_PATH] = waits->has_event[WAIT_WAKERS] =
        rules.keeps_states && notes->plan.has_switch_events;
    return waits;
}
