/* The parsing of the fields that most samples consist of, to be inlined into the reader's loop. */
#pragma once

#include "perfdata/store.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* The fields of fixed size lie first, and need one check of bounds between them. */
struct head {
    const uint8_t *at;
    uint64_t type;
    bool swapped;
};

ALWAYS_INLINE uint64_t head_word(struct head *head, uint64_t field, uint64_t otherwise)
{
    if (!(head->type & field))
        return otherwise;
    head->at += sizeof(uint64_t);
    return load_u64(head->at - sizeof(uint64_t), head->swapped);
}

/* SAMPLE has its event, and RECORD at least that event's head. */
ALWAYS_INLINE void sample_parse_head(const struct recording *recording, const struct record *record,
                                     bool swapped, struct sample *sample)
{
    struct head head = {record->bytes + RECORD_HEADER_SIZE, sample->event->attr.sample_type,
                        swapped};
    sample->misc = record->misc;
    sample->cpumode = record->misc & MISC_CPUMODE_MASK;
    int first_half = head.swapped != HOST_BIG_ENDIAN ? 32 : 0;
    uint64_t identifier = head_word(&head, SAMPLE_IDENTIFIER, UINT64_MAX);
    sample->ip = head_word(&head, SAMPLE_IP, 0);
    uint64_t thread = head_word(&head, SAMPLE_TID, UINT64_MAX);
    sample->pid = (int32_t)(thread >> first_half);
    sample->tid = (int32_t)(thread >> (32 - first_half));
    sample->time = head_word(&head, SAMPLE_TIME, 0);
    sample->addr = head_word(&head, SAMPLE_ADDR, 0);
    sample->id = head_word(&head, SAMPLE_ID, identifier);
    sample->stream_id = head_word(&head, SAMPLE_STREAM_ID, UINT64_MAX);
    sample->cpu = (int32_t)(head_word(&head, SAMPLE_CPU, UINT64_MAX) >> first_half);
    sample->period = head_word(&head, SAMPLE_PERIOD, sample->event->attr.sample_period);
    sample->moment.time = recording->ordered_by_time ? time_or_zero(sample->time) : 0;
    sample->moment.locator = record->locator;
    if (is_time_of_totals(sample->event, sample->time))
        sample->time = 0;
}

/* Parses RECORD, which is in host order, over the last SAMPLE, if both are of one event that has
 * no more than a head and a callchain. Otherwise it changes nothing and returns false. */
ALWAYS_INLINE bool sample_parse_over(const struct recording *recording, const struct record *record,
                                     struct sample *sample)
{
    const struct event *event = sample->event;
    if (!event || event_has(event, ~(uint64_t)(SAMPLE_HEAD_FIELDS | SAMPLE_CALLCHAIN)) ||
        record->size < event->head_size || sample_event(recording, record) != event)
        return false;
    if (event_has(event, SAMPLE_CALLCHAIN)) {
        const uint8_t *at = record->bytes + event->head_size;
        size_t words = (size_t)(record->size - event->head_size) / sizeof(uint64_t);
        uint64_t count = words ? load_u64(at, false) : 0;
        if (count >= words || (uintptr_t)at % sizeof(uint64_t) ||
            event_flag(event, ATTR_DEFER_CALLCHAIN))
            return false;
        sample->callchain = (const uint64_t *)(const void *)at + 1;
        sample->callchain_count = (uint32_t)count;
    }
    sample_parse_head(recording, record, false, sample);
    return true;
}
