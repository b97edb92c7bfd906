#include "perfdata/history/edge.h"

void record_facts_init(struct record_facts *facts, struct blocks *blocks,
                       const struct record *record)
{
    const struct recording *described = blocks->described;
    facts->time = NO_RECORD_TIME;
    facts->is_sample = facts->is_sideband = facts->has_state = false;
    if (record->type == RECORD_SAMPLE) {
        facts->is_sample = sample_parse(described, record, &blocks->scratch, &facts->sample);
        if (!facts->is_sample)
            return;
        facts->time = facts->sample.time ?: NO_RECORD_TIME;
        facts->has_state = blocks->has_switches && event_marks_waits(facts->sample.event);
    } else if (record_role(record->type) == ROLE_SIDEBAND) {
        arena_deinit(&blocks->arena);
        const uint8_t *kept = sideband_keep(described, record, &blocks->arena);
        facts->is_sideband = kept && sideband_parse(described, kept, 0, &facts->sideband);
        if (!facts->is_sideband)
            return;
        bool is_lasting = record_type_is_lasting(record->type);
        facts->time = facts->sideband.time || is_lasting ? facts->sideband.time : NO_RECORD_TIME;
        facts->has_state = is_lasting || record_is_switch(record);
    }
}

struct passing {
    struct edge *edge;
    struct blocks *blocks;
    uint64_t since;
    struct text *survivors;
    struct text bytes;
};

static bool pass_block(struct passing *passing, const struct block *block, bool is_whole,
                       struct error *error)
{
    struct edge *edge = passing->edge;
    const struct recording *described = passing->blocks->described;
    struct stream stream = {.name = described->name, .fd = block->segment->records.fd};
    size_t size = block_size(block);
    text_clear(&passing->bytes);
    if (!stream_read(&stream, block->begin, text_extend(&passing->bytes, size), size, error))
        return false;
    struct cursor in = cursor_over(passing->bytes.bytes, size, described->swapped);
    struct record_facts facts;
    for (struct record record; chunk_next_record(&in, block->position, &record);) {
        record_facts_init(&facts, passing->blocks, &record);
        if (!is_whole && facts.time >= passing->since) {
            if (passing->survivors)
                text_append_bytes(passing->survivors, record.bytes, record.size);
        } else if (facts.has_state && (facts.time >= edge->since || record.locator >= edge->seen)) {
            if (facts.is_sample)
                carry_take_switch_sample(&edge->carry, &record, &facts.sample, block->segment);
            else
                carry_take_sideband(&edge->carry, &record, &facts.sideband, described->swapped);
        }
    }
    return true;
}

bool edge_advance(struct edge *edge, struct blocks *blocks, uint64_t since, size_t first,
                  struct text *survivors, size_t *intact, struct error *error)
{
    struct passing passing = {edge, blocks, MAX(since, edge->since), survivors};
    size_t end = blocks_end(blocks);
    *intact = MAX(edge->first, first);
    for (size_t number = *intact; number < end; number++)
        if (block_at(blocks, number)->earliest < passing.since)
            *intact = number + 1;
    bool sound = true;
    for (size_t number = edge->first; sound && number < *intact; number++) {
        const struct block *block = block_at(blocks, number);
        /* The last block may still grow. */
        bool is_whole = number < first || (number == edge->first && number + 1 < end &&
                                           block->latest < passing.since);
        if (block->has_state || (survivors && !is_whole))
            sound = pass_block(&passing, block, is_whole, error);
        edge->first += is_whole;
    }
    edge->since = passing.since;
    if (blocks->list.count)
        edge->seen = vec_last(&blocks->list)->position + block_size(vec_last(&blocks->list));
    carry_settle(&edge->carry, MIN(edge->since, blocks->settled));
    text_deinit(&passing.bytes);
    return sound;
}
