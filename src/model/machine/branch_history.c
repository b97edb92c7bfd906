#include "model/machine/branch_history.h"

enum { LONGEST_LOOP = 64, LONGEST_CALL = 15 };

bool event_has_branches(const struct event *event)
{
    return event_has(event, SAMPLE_BRANCH_STACK) && !event_has_lbr_call_stack(event);
}

static bool same_branches(const struct branch_entry *a, const struct branch_entry *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i].from != b[i].from || a[i].to != b[i].to)
            return false;
    return true;
}

/* The number of entries from AT on that repeat those just before AT, once; or 0. */
static size_t repeat_at(const struct sample *sample, size_t at)
{
    const struct branch_entry *entry = &sample->branches[at];
    for (size_t length = 1; length <= MIN(at, LONGEST_LOOP); length++)
        if (at + length <= sample->branch_count && same_branches(entry - length, entry, length))
            return length;
    return 0;
}

static void push_address(struct branch_history *history, const struct sample *sample,
                         const struct thread_state *thread, uint64_t address,
                         struct history_counts counts)
{
    uint8_t cpumode = sample->cpumode;
    thread_locate_anywhere(thread, &cpumode, address, sample->time);
    vec_push(&history->entries, {address, cpumode, false});
    vec_push(&history->counts, counts);
}

static void push_branch(struct branch_history *history, const struct sample *sample,
                        const struct thread_state *thread, const struct branch_entry *entry)
{
    push_address(history, sample, thread, entry->to,
                 (struct history_counts){.arrivals = 1,
                                         .predicted = branch_predicted(entry),
                                         .mispredicted = branch_mispredicted(entry),
                                         .aborted = branch_aborted(entry)});
    push_address(history, sample, thread, entry->from,
                 (struct history_counts){.departures = 1, .cycles = branch_cycles(entry)});
}

struct raw_stack branch_history_stack(struct branch_history *history, const struct sample *sample,
                                      const struct thread_state *thread, struct raw_stack chain)
{
    history->entries.count = history->counts.count = 0;
    vec_push(&history->entries, {sample->ip, sample->cpumode, false});
    vec_push(&history->counts, {0});
    size_t caller = chain.count && !chain.entries->is_return;
    size_t count = event_has_branches(sample->event) ? sample->branch_count : 0;
    for (size_t at = 0; at < count;) {
        const struct branch_entry *entry = &sample->branches[at];
        size_t repeated = entry->from || entry->to ? repeat_at(sample, at) : 0;
        if (repeated) {
            struct history_counts *last = vec_last(&history->counts);
            last->loops = 1;
            last->iterations++;
            for (size_t i = 0; i < repeated; i++)
                last->iteration_cycles += branch_cycles(&entry[i]);
            at += repeated;
            continue;
        }
        if (entry->from || entry->to)
            push_branch(history, sample, thread, entry);
        if (caller < chain.count && chain.entries[caller].address - entry->from - 1 < LONGEST_CALL)
            caller++;
        at++;
    }
    for (; caller < chain.count; caller++) {
        vec_push(&history->entries, chain.entries[caller]);
        vec_push(&history->counts, {0});
    }
    return (struct raw_stack){history->entries.items, history->entries.count, chain.end};
}

void branch_history_deinit(struct branch_history *history)
{
    vec_deinit(&history->entries);
    vec_deinit(&history->counts);
}
