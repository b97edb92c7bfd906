#include "perfdata/history/cut.h"
#include "perfdata/store.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { WORD = sizeof(uint64_t), BRANCH_WORDS = sizeof(struct branch_entry) / WORD };

/* COUNT words in host order: in place where they can be used as they are, or else converted into
 * HOST, which has a word for each of the record's. */
ALWAYS_INLINE const uint64_t *take_words(struct cursor *in, uint64_t count, uint64_t *host)
{
    host += cursor_position(in) / WORD;
    const uint8_t *bytes = cursor_array(in, count, WORD);
    if (!in->swapped && (uintptr_t)bytes % WORD == 0)
        return (const void *)bytes;
    for (uint64_t i = 0; bytes && i < count; i++)
        host[i] = load_u64(bytes + i * WORD, in->swapped);
    return host;
}

static unsigned count_bits(uint64_t format, uint64_t bits)
{
    return (unsigned)__builtin_popcountll(format & bits);
}

static __attribute__((noinline)) void parse_counters(struct cursor *cursor, uint64_t format,
                                                     uint64_t *host, struct sample_read *read)
{
    unsigned times = count_bits(format, READ_TIME_ENABLED | READ_TIME_RUNNING);
    unsigned stride = 1 + count_bits(format, READ_ID | READ_LOST);
    struct cursor peek = *cursor;
    uint64_t first = cursor_u64(&peek);
    read->format = format;
    read->time_enabled = format & READ_TIME_ENABLED ? cursor_u64(&peek) : 0;
    read->time_running = format & READ_TIME_RUNNING ? cursor_u64(&peek) : 0;
    /* A group begins with its size; a single counter, with its value. */
    if (format & READ_GROUP) {
        *cursor = peek;
        read->count = (uint32_t)MIN(first, RECORD_MAX_SIZE);
        read->words = take_words(cursor, (uint64_t)read->count * stride, host);
    } else {
        read->count = 1;
        read->words = take_words(cursor, times + stride, host);
    }
}

struct read_value sample_read_value(const struct sample_read *read, uint32_t index)
{
    const uint64_t *word = read->words;
    word += (size_t)index * (1 + count_bits(read->format, READ_ID | READ_LOST));
    struct read_value value = {.value = *word++};
    if (!(read->format & READ_GROUP))
        word += count_bits(read->format, READ_TIME_ENABLED | READ_TIME_RUNNING);
    if (read->format & READ_ID)
        value.id = *word++;
    if (read->format & READ_LOST)
        value.lost = *word;
    return value;
}

/* A big-endian compiler lays bit fields out from the top. */
static uint64_t branch_flags_from_big_endian(uint64_t flags)
{
    static const uint8_t widths[] = {1, 1, 1, 1, 16, 4, 2, 4, 3, 1};
    uint64_t result = 0;
    unsigned shift = 0;
    for (size_t i = 0; i < ARRAY_SIZE(widths); shift += widths[i++])
        result |= (flags >> (64 - shift - widths[i]) & ((1U << widths[i]) - 1)) << shift;
    return result;
}

static void parse_branches(struct cursor *in, uint64_t *host, struct sample *sample)
{
    uint64_t kinds = sample->event->attr.branch_sample_type;
    uint64_t count = cursor_u64(in);
    count = MIN(count, RECORD_MAX_SIZE);
    sample->branch_hw_index = kinds & BRANCH_SAMPLE_HW_INDEX ? cursor_u64(in) : UINT64_MAX;
    uint64_t *converted = host + cursor_position(in) / WORD;
    const uint64_t *words = take_words(in, count * BRANCH_WORDS, host);
    if (in->swapped != HOST_BIG_ENDIAN && !in->failed) {
        words = memmove(converted, words, count * sizeof(struct branch_entry));
        for (uint64_t i = 1; i <= count; i++)
            converted[i * BRANCH_WORDS - 1] =
                branch_flags_from_big_endian(converted[i * BRANCH_WORDS - 1]);
    }
    sample->branches = (const struct branch_entry *)words;
    sample->branch_count = (uint32_t)count;
    if (sample->event->has_branch_counters)
        sample->branch_counters = take_words(in, count, host);
}

static void parse_regs(struct cursor *in, uint64_t mask, uint64_t *host, struct sample_regs *regs)
{
    regs->abi = cursor_u64(in);
    if (regs->abi) {
        regs->mask = mask;
        regs->values = take_words(in, count_bits(mask, mask), host);
    }
}

static void parse_stack(struct cursor *in, struct sample *sample)
{
    uint64_t room = cursor_u64(in);
    if (!room)
        return;
    sample->stack = cursor_bytes(in, room);
    uint64_t filled = cursor_u64(in);
    sample->stack_requested = (uint32_t)room;
    sample->stack_size = (uint32_t)MIN(filled, room);
}

ALWAYS_INLINE uint64_t word_if(struct cursor *in, uint64_t present)
{
    return present ? cursor_u64(in) : 0;
}

/* Thread, period, callchain and cgroup. */
static bool parse_off_cpu(bool swapped, uint64_t *host, struct sample *sample)
{
    struct cursor in = cursor_over(sample->raw, sample->raw_size, swapped);
    sample->pid = (int32_t)cursor_u32(&in);
    sample->tid = (int32_t)cursor_u32(&in);
    sample->period = cursor_u64(&in);
    uint64_t count = cursor_u64(&in);
    sample->callchain = take_words(&in, count, host);
    sample->cgroup = cursor_u64(&in);
    if (in.failed)
        return false;
    sample->callchain_count = (uint32_t)count;
    sample->ip = count > 1 ? sample->callchain[1] : 0; /* after CONTEXT_USER */
    sample->cpumode = CPUMODE_USER;                    /* the record's is the scheduler's */
    return true;
}

/* The fields after the callchain, which most recordings lack. */
static __attribute__((noinline)) bool parse_tail(struct cursor in, uint64_t *host,
                                                 struct sample *sample)
{
    const struct event_attr *attr = &sample->event->attr;
    uint64_t type = attr->sample_type;
    size_t raw_word = cursor_position(&in) / WORD;
    if (type & SAMPLE_RAW) {
        sample->raw_size = cursor_u32(&in);
        sample->raw = cursor_bytes(&in, sample->raw_size);
        cursor_bytes(&in, MIN(-cursor_position(&in) % WORD, cursor_left(&in)));
    }
    if (type & SAMPLE_BRANCH_STACK)
        parse_branches(&in, host, sample);
    if (type & SAMPLE_REGS_USER)
        parse_regs(&in, attr->sample_regs_user, host, &sample->user_regs);
    if (type & SAMPLE_STACK_USER)
        parse_stack(&in, sample);
    sample->weight = word_if(&in, type & (SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT));
    if (type & SAMPLE_WEIGHT_STRUCT) {
        sample->weight2 = (uint16_t)(sample->weight >> 32);
        sample->weight3 = (uint16_t)(sample->weight >> 48);
        sample->weight &= UINT32_MAX;
    }
    sample->data_src = word_if(&in, type & SAMPLE_DATA_SRC);
    sample->transaction = word_if(&in, type & SAMPLE_TRANSACTION);
    if (type & SAMPLE_REGS_INTR)
        parse_regs(&in, attr->sample_regs_intr, host, &sample->intr_regs);
    sample->phys_addr = word_if(&in, type & SAMPLE_PHYS_ADDR);
    sample->cgroup = word_if(&in, type & SAMPLE_CGROUP);
    sample->data_page_size = word_if(&in, type & SAMPLE_DATA_PAGE_SIZE);
    sample->code_page_size = word_if(&in, type & SAMPLE_CODE_PAGE_SIZE);
    if (type & SAMPLE_AUX) {
        uint64_t size = cursor_u64(&in);
        sample->aux = cursor_bytes(&in, size);
        sample->aux_size = (uint32_t)size;
    }
    if (sample->event->is_off_cpu && type & SAMPLE_RAW && !in.failed)
        return parse_off_cpu(in.swapped, host + raw_word, sample);
    return !in.failed;
}

ALWAYS_INLINE void parse_callchain(struct cursor *in, uint64_t *host, struct sample *sample)
{
    uint64_t count = cursor_u64(in);
    const uint64_t *chain = take_words(in, count, host);
    if (!in->failed && count >= 2 && event_flag(sample->event, ATTR_DEFER_CALLCHAIN) &&
        chain[count - 2] == CONTEXT_USER_DEFERRED) {
        sample->deferred = true;
        sample->deferred_cookie = chain[count - 1];
        count -= 2;
    }
    sample->callchain = chain;
    sample->callchain_count = (uint32_t)count;
}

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
    head->at += WORD;
    return load_u64(head->at - WORD, head->swapped);
}

ALWAYS_INLINE void parse_head(struct head head, struct sample *sample)
{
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
}

/* Out of line, so that samples without such fields pay nothing for them. */
static __attribute__((noinline)) bool parse_rest(const struct record *record, bool swapped,
                                                 uint64_t *host, struct sample *sample)
{
    const struct event *event = sample->event;
    struct cursor in = record_body(record, swapped);
    in.at = in.start + event->head_size;
    if (event_has(event, SAMPLE_READ)) {
        struct cursor copy = in; /* lets IN stay in registers */
        parse_counters(&copy, event->attr.read_format, host, &sample->read);
        if (copy.failed)
            return false;
        in.at = copy.at;
    }
    if (event->attr.sample_type & SAMPLE_CALLCHAIN)
        parse_callchain(&in, host, sample);
    uint64_t tail = ~(uint64_t)(SAMPLE_HEAD_FIELDS | SAMPLE_READ | SAMPLE_CALLCHAIN);
    return !in.failed && (!event_has(event, tail) || parse_tail(in, host, sample));
}

/* In pieces, since compilers clear anything larger with a string instruction that takes as long as
 * the parsing. */
ALWAYS_INLINE void clear_sample(struct sample *sample)
{
    enum { PIECE = 64 };
#pragma GCC unroll 8
    for (size_t at = 0; at < sizeof *sample; at += PIECE)
        memset((char *)sample + at, 0, MIN(PIECE, sizeof *sample - at));
}

bool sample_parse(const struct recording *recording, const struct record *record,
                  struct record_scratch *scratch, struct sample *sample)
{
    const struct event *event = sample_event(recording, record);
    if (!event || record->size < event->head_size)
        return false;
    clear_sample(sample);
    sample->event = event;
    sample->misc = record->misc;
    sample->cpumode = record->misc & MISC_CPUMODE_MASK;
    const uint8_t *body = record->bytes + RECORD_HEADER_SIZE;
    if (recording->swapped)
        parse_head((struct head){body, event->attr.sample_type, true}, sample);
    else
        parse_head((struct head){body, event->attr.sample_type, false}, sample);
    sample->moment.time = recording->ordered_by_time ? time_or_zero(sample->time) : 0;
    sample->moment.locator = record->locator;
    if (is_time_of_totals(event, sample->time))
        sample->time = 0;
    if (!event_has(event, ~(uint64_t)SAMPLE_HEAD_FIELDS))
        return true;
    if (!parse_rest(record, recording->swapped, scratch->words, sample))
        return false;
    if (sample->stack && recording->store->cut)
        cut_attach_dump(recording->store->cut, record, scratch, sample);
    return true;
}
