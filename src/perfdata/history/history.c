#include "perfdata/history/history.h"

#include "base/file.h"
#include "perfdata/history/edge.h"

#include <errno.h>
#include <sys/mman.h>

enum {
    BLOCK_SIZE = 256 << 10,
    MAX_PENDING = 4 << 20,
    MAX_DESCRIPTIONS = 64 << 20,
    SEGMENTS = 16, /* what is dropped at once is about this part of a limit */
};

struct history {
    struct history_limits limits;
    struct history_tally tally;
    struct text head; /* the pipe's header, and the records that describe it */
    bool has_named_events;
    int32_t command;
    struct blocks blocks;
    segment_list segments;
    uint64_t position;
    uint64_t segment_start; /* the time of the last */
    struct edge edges[2];   /* by enum history_part */
    uint64_t window_start, last_round_time;

    /* Stacks that were unwound before a mapping's record came must be unwound again. */
    VEC(struct cut *) cuts; /* since that last happened */
    uint64_t last_cut_time, doubtful_since;
};

struct history *history_create(struct recording *described, struct history_limits limits)
{
    struct history *history = NEW(struct history, 1);
    history->limits = limits;
    history->blocks.described = described;
    history->doubtful_since = history->blocks.settled = UINT64_MAX;
    text_append(&history->head, described->big_endian ? "2ELIFREP" : "PERFILE2");
    append_u64(&history->head, PIPE_HEADER_SIZE, described->swapped);
    return history;
}

/* Lets go of the cuts that nobody else holds, or with ALL of every one. */
static void release_cuts(struct history *history, bool all)
{
    size_t count = 0;
    vec_each (cut, &history->cuts) {
        if (all || (*cut)->holders == 1) {
            (*cut)->is_newest = false;
            cut_release(*cut);
        } else {
            history->cuts.items[count++] = *cut;
        }
    }
    history->cuts.count = count;
}

void history_destroy(struct history *history)
{
    if (!history)
        return;
    release_cuts(history, true);
    vec_deinit(&history->cuts);
    for (size_t i = 0; i < ARRAY_SIZE(history->edges); i++)
        carry_deinit(&history->edges[i].carry);
    vec_each (segment, &history->segments)
        segment_release(*segment);
    vec_deinit(&history->segments);
    vec_deinit(&history->blocks.list);
    arena_deinit(&history->blocks.arena);
    recording_close(history->blocks.described);
    text_deinit(&history->head);
    free(history);
}

const struct history_tally *history_tally(const struct history *history)
{
    return &history->tally;
}

static bool describes_recording(uint32_t type)
{
    return record_role(type) == ROLE_DESCRIPTION || type == RECORD_ATTR ||
           type == RECORD_EVENT_TYPE || type == RECORD_ID_INDEX || type == RECORD_THREAD_MAP ||
           type == RECORD_CPU_MAP || type == RECORD_TIME_CONV || type == RECORD_STAT_CONFIG;
}

static bool add_description(struct history *history, const struct record *record, size_t payload,
                            struct error *error)
{
    struct recording *described = history->blocks.described;
    if (history->head.length + record->size + payload > MAX_DESCRIPTIONS)
        return error_set(error, "%s: more than the limit of %d MB of descriptions", described->name,
                         MAX_DESCRIPTIONS >> 20);
    if (record->type == RECORD_ATTR) {
        if (!events_add_record(described, record, error))
            return false;
        history->blocks.has_switches |=
            event_flag(*vec_last(&described->events), ATTR_CONTEXT_SWITCH);
    } else if (record_role(record->type) == ROLE_DESCRIPTION) {
        struct record kept = *record;
        kept.bytes = arena_copy(&described->store->arena, record->bytes, record->size + payload);
        features_add_record(described, &kept, payload);
    }
    text_append_bytes(&history->head, record->bytes, record->size + payload);
    return true;
}

void history_note_time(struct history *history, uint64_t time)
{
    struct history_tally *tally = &history->tally;
    if (!time || time == NO_RECORD_TIME)
        return;
    tally->first_time = MIN(tally->first_time ?: time, time);
    tally->last_time = MAX(tally->last_time, time);
}

static void count_record(struct history *history, const struct record_facts *facts)
{
    const struct sideband *sideband = &facts->sideband;
    history_note_time(history, facts->time);
    history->tally.samples += facts->is_sample;
    if (!facts->is_sideband)
        return;
    if (sideband->type == RECORD_LOST)
        history->tally.lost_records += sideband->lost.count;
    else if (sideband->type == RECORD_COMM && sideband->comm.exec && !history->command)
        history->command = sideband->comm.pid;
    else if (sideband->type == RECORD_EXIT)
        history->tally.command_has_exited |= sideband->task.tid == history->command;
    if (record_type_is_lasting(sideband->type) && sideband->type != RECORD_EXIT &&
        facts->time <= history->last_cut_time)
        history->doubtful_since = MIN(history->doubtful_since, facts->time);
}

uint64_t history_weight(const struct history *history)
{
    uint64_t weight = 0;
    vec_each (segment, &history->segments)
        weight += segment_weight(*segment);
    return weight;
}

static bool flush(struct history *history, struct error *error)
{
    return !history->segments.count ||
           segment_flush(*vec_last(&history->segments), history->blocks.described->name, error);
}

static bool needs_new_segment(struct history *history)
{
    if (!history->segments.count)
        return true;
    history->segment_start = history->segment_start ?: history->tally.last_time;
    return segment_weight(*vec_last(&history->segments)) >= history->limits.size / SEGMENTS ||
           history->tally.last_time - history->segment_start > history->limits.length / SEGMENTS;
}

static bool add_segment(struct history *history, struct error *error)
{
    if (!flush(history, error))
        return false;
    if (history->segments.count) {
        text_deinit(&(*vec_last(&history->segments))->records.pending);
        text_deinit(&(*vec_last(&history->segments))->stacks.pending);
    }
    history->segment_start = 0;
    vec_push(&history->segments, segment_create());
    return true;
}

static struct block *open_block(struct history *history)
{
    struct segment *segment = *vec_last(&history->segments);
    struct block *last = history->blocks.list.count ? vec_last(&history->blocks.list) : NULL;
    if (last && last->segment == segment && last->end - last->begin < BLOCK_SIZE)
        return last;
    uint64_t begin = segment->records.size + segment->records.pending.length;
    return vec_push(&history->blocks.list,
                    {segment, begin, begin, history->position, .earliest = NO_RECORD_TIME});
}

bool history_add(struct history *history, const struct record *record, size_t payload,
                 struct error *error)
{
    struct recording *described = history->blocks.described;
    if (describes_recording(record->type))
        return add_description(history, record, payload, error);
    if (record->type == RECORD_SAMPLE && !history->has_named_events) {
        events_name(described);
        history->has_named_events = true;
    }
    struct record_facts facts;
    record_facts_init(&facts, &history->blocks, record);
    count_record(history, &facts);
    /* Nothing that comes after a round is older than the newest record of the round before. */
    if (record->type == RECORD_FINISHED_ROUND) {
        history->blocks.settled = history->last_round_time;
        history->last_round_time = history->tally.last_time;
    }
    if (needs_new_segment(history) && !add_segment(history, error))
        return false;
    struct block *block = open_block(history);
    struct segment *segment = block->segment;
    segment_add(segment, record, facts.is_sample ? &facts.sample : NULL, described->swapped);
    block->end = segment->records.size + segment->records.pending.length;
    history->position = block->position + block->end - block->begin;
    block->has_state |= facts.has_state;
    block->earliest = MIN(block->earliest, facts.time);
    if (facts.time != NO_RECORD_TIME)
        block->latest = MAX(block->latest, facts.time);
    return segment->records.pending.length + segment->stacks.pending.length < MAX_PENDING ||
           flush(history, error);
}

/* Where the last LENGTH begin, or 0 if that is all of it. */
static uint64_t start_of_last(const struct history *history, uint64_t length)
{
    const struct history_tally *tally = &history->tally;
    return tally->last_time - tally->first_time > length ? tally->last_time - length : 0;
}

static bool drop_first_segment(struct history *history, uint64_t since, size_t block_count,
                               struct error *error)
{
    struct blocks *blocks = &history->blocks;
    size_t intact;
    for (size_t i = 0; i < ARRAY_SIZE(history->edges); i++)
        if (!edge_advance(&history->edges[i], blocks, since, blocks->dropped + block_count, NULL,
                          &intact, error))
            return false;
    blocks->dropped += block_count;
    memmove(blocks->list.items, blocks->list.items + block_count,
            (blocks->list.count -= block_count) * sizeof(struct block));
    segment_release(history->segments.items[0]);
    memmove(history->segments.items, history->segments.items + 1,
            --history->segments.count * sizeof(struct segment *));
    history->tally.has_dropped = true;
    return true;
}

static bool keep_to_limits(struct history *history, struct error *error)
{
    struct history_tally *tally = &history->tally;
    uint64_t since = start_of_last(history, history->limits.length);
    if (since > tally->kept_since) {
        tally->kept_since = since;
        tally->has_dropped = true;
        tally->is_full = false;
    }
    while (history->segments.count > 1) {
        const struct block *blocks = history->blocks.list.items;
        uint64_t latest = 0;
        size_t count = 0;
        for (; blocks[count].segment == blocks->segment; count++)
            latest = MAX(latest, blocks[count].latest);
        if (latest >= tally->kept_since) {
            if (history_weight(history) <= history->limits.size)
                break;
            tally->kept_since = latest ? latest + 1 : 0;
            tally->is_full = true;
        }
        if (!drop_first_segment(history, tally->kept_since, count, error))
            return false;
    }
    return true;
}

bool history_settle(struct history *history, struct error *error)
{
    release_cuts(history, false);
    return flush(history, error) && keep_to_limits(history, error);
}

void history_allow_size(struct history *history, uint64_t size)
{
    history->limits.size = size;
}

void history_restart_window(struct history *history, uint64_t time)
{
    history->window_start = time ? time + 1 : 0;
}

static void forget_doubtful_stacks(struct history *history)
{
    if (history->doubtful_since == UINT64_MAX)
        return;
    release_cuts(history, true);
    vec_each (segment, &history->segments)
        segment_forget_memos(*segment, history->doubtful_since);
    history->doubtful_since = UINT64_MAX;
}

static int compare_serials(const void *a, const void *b)
{
    return COMPARE((*(struct segment *const *)a)->serial, (*(struct segment *const *)b)->serial);
}

static void add_ranges(struct cut *cut, const struct blocks *blocks, size_t first, size_t intact,
                       segment_list *held)
{
    for (size_t number = first; number < blocks_end(blocks); number++) {
        const struct block *block = block_at(blocks, number);
        if (number == first || block->segment != block[-1].segment)
            vec_push(held, segment_hold(block->segment));
        if (number < intact || !block_size(block))
            continue;
        if (!cut->ranges.count || vec_last(&cut->ranges)->segment != block->segment)
            vec_push(&cut->ranges, {block->segment, block->begin});
        vec_last(&cut->ranges)->end = block->begin + block_size(block);
    }
    vec_sort(held, compare_serials);
    vec_each (segment, held)
        vec_push(&cut->segments, *segment);
    vec_deinit(held);
}

static bool fill_cut(struct history *history, struct edge *edge, uint64_t since, struct cut *cut,
                     struct error *error)
{
    struct text carried = {0};
    struct text survivors = {0};
    segment_list held = {0};
    size_t intact;
    bool sound = edge_advance(edge, &history->blocks, since, 0, &survivors, &intact, error);
    carry_write(&edge->carry, edge->since, history->blocks.described->swapped, &carried, &held);
    add_ranges(cut, &history->blocks, edge->first, intact, &held);
    cut->start = memfd_create("cut", MFD_CLOEXEC);
    const struct text *parts[] = {&history->head, &carried, &survivors};
    for (size_t i = 0; sound && i < ARRAY_SIZE(parts); i++)
        sound =
            (cut->start >= 0 && file_write_all(cut->start, parts[i]->bytes, parts[i]->length)) ||
            error_set(error, "%s: %s", cut->name, strerror(errno));
    text_deinit(&carried);
    text_deinit(&survivors);
    return sound;
}

struct cut *history_cut(struct history *history, enum history_part part, struct error *error)
{
    const struct history_tally *tally = &history->tally;
    struct edge *edge = &history->edges[part];
    uint64_t since = tally->kept_since;
    if (part == HISTORY_WINDOW)
        since =
            MAX(since, MAX(history->window_start, start_of_last(history, history->limits.window)));
    forget_doubtful_stacks(history);
    struct cut *cut = NEW(struct cut, 1);
    cut->holders = 1;
    cut->is_newest = true;
    cut->path = history->blocks.described->path;
    cut->name = history->blocks.described->name;
    if (!fill_cut(history, edge, since, cut, error)) {
        cut_release(cut);
        return NULL;
    }
    cut->since = MAX(edge->since, tally->first_time);
    cut->until = MAX(tally->last_time, cut->since);
    cut->starts_midway = edge->since || edge->first;
    history->last_cut_time = tally->last_time;
    vec_push(&history->cuts, cut_hold(cut));
    return cut;
}
