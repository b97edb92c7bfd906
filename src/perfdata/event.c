/* The list of events, from their attrs. */
#include "perfdata/store.h"

_Static_assert(sizeof(struct event_attr) == 144, "event_attr must match the kernel's layout");

/* A big-endian compiler lays bit fields out from the top. */
static uint64_t mirror_flags(uint64_t flags, bool to_big_endian)
{
    uint64_t mirrored = 0;
    for (int bit = 0; bit < 64; bit++)
        mirrored |= (flags >> bit & 1) << (63 - bit);
    /* Within the one wider field, the bits keep their order. */
    int low = to_big_endian ? 62 - ATTR_PRECISE_IP : ATTR_PRECISE_IP;
    if ((mirrored >> low ^ mirrored >> (low + 1)) & 1)
        mirrored ^= 3ULL << low;
    return mirrored;
}

static struct event_attr parse_attr(const struct recording *recording, const void *bytes,
                                    size_t size)
{
    struct cursor in = cursor_over(bytes, size, recording->swapped);
    struct event_attr attr;
    attr.type = cursor_u32(&in);
    attr.size = cursor_u32(&in);
    attr.config = cursor_u64(&in);
    attr.sample_period = cursor_u64(&in);
    attr.sample_type = cursor_u64(&in);
    attr.read_format = cursor_u64(&in);
    attr.flags = recording->big_endian ? mirror_flags(cursor_u64(&in), false) : cursor_u64(&in);
    attr.wakeup_events = cursor_u32(&in);
    attr.bp_type = cursor_u32(&in);
    attr.config1 = cursor_u64(&in);
    attr.config2 = cursor_u64(&in);
    attr.branch_sample_type = cursor_u64(&in);
    attr.sample_regs_user = cursor_u64(&in);
    attr.sample_stack_user = cursor_u32(&in);
    attr.clockid = (int32_t)cursor_u32(&in);
    attr.sample_regs_intr = cursor_u64(&in);
    attr.aux_watermark = cursor_u32(&in);
    attr.sample_max_stack = cursor_u16(&in);
    attr.reserved = cursor_u16(&in);
    attr.aux_sample_size = cursor_u32(&in);
    attr.aux_action = cursor_u32(&in);
    attr.sig_data = cursor_u64(&in);
    attr.config3 = cursor_u64(&in);
    attr.config4 = cursor_u64(&in);
    return attr;
}

static uint8_t size_of_fields(const struct event *event, uint64_t fields)
{
    return (uint8_t)(sizeof(uint64_t) * __builtin_popcountll(event->attr.sample_type & fields));
}

static struct event *append_event(struct recording *recording, const struct event_attr *attr)
{
    struct arena *arena = &recording->store->arena;
    struct event *event = arena_alloc(arena, sizeof *event);
    struct event_attr *native = arena_copy(arena, attr, sizeof *attr);
    if (HOST_BIG_ENDIAN)
        native->flags = mirror_flags(native->flags, true);
    *event = (struct event){
        .index = (uint32_t)recording->events.count,
        .attr = *attr,
        .native_attr = native,
        .native_attr_size = sizeof *native,
        .leader = event,
        .member_count = 1,
        .unit = "",
        .scale = 1,
        .has_branch_counters = attr->branch_sample_type & BRANCH_SAMPLE_COUNTERS,
        .fields = attr->sample_type,
    };
    event->head_size = RECORD_HEADER_SIZE + size_of_fields(event, SAMPLE_HEAD_FIELDS);
    if (event_has(event, SAMPLE_TIME))
        event->time_offset =
            RECORD_HEADER_SIZE + size_of_fields(event, SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID);
    if (event_flag(event, ATTR_SAMPLE_ID_ALL))
        event->sample_id_size =
            size_of_fields(event, SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID |
                                      SAMPLE_CPU | SAMPLE_IDENTIFIER);
    vec_push(&recording->events, event);
    return event;
}

/* All events of a recording keep their id in the same place, so the first one tells. */
static void locate_ids(struct recording_store *store, const struct event *first)
{
    if (event_has(first, SAMPLE_IDENTIFIER)) {
        store->id_offset = RECORD_HEADER_SIZE;
        store->id_end_offset = sizeof(uint64_t);
    } else if (event_has(first, SAMPLE_ID)) {
        store->id_offset =
            RECORD_HEADER_SIZE +
            size_of_fields(first, SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR);
        store->id_end_offset = size_of_fields(first, SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU);
    }
    if (!first->sample_id_size)
        store->id_end_offset = 0;
}

bool events_add(struct recording *recording, const void *attr, size_t size, struct cursor *ids,
                struct error *error)
{
    struct recording_store *store = recording->store;
    if (recording->events.count >= MAX_EVENTS)
        return error_set(error, "%s: more than the limit of %d events", recording->name,
                         MAX_EVENTS);
    struct event_attr parsed = parse_attr(recording, attr, size);
    struct event *event = append_event(recording, &parsed);

    event->id_count = cursor_left(ids) / sizeof(uint64_t);
    uint64_t *list = arena_alloc(&store->arena, event->id_count * sizeof *list);
    for (size_t i = 0; i < event->id_count; i++) {
        list[i] = cursor_u64(ids);
        uint32_t known = intern_u64(&store->ids, list[i]);
        if (known == store->id_owners.count)
            vec_push(&store->id_owners, event);
        else
            store->id_owners.items[known] = event;
    }
    event->ids = list;
    if (recording->events.count == 2)
        locate_ids(store, recording->events.items[0]);
    return true;
}

bool events_add_record(struct recording *recording, const struct record *record,
                       struct error *error)
{
    struct cursor body = record_body(record, recording->swapped);
    struct cursor peek = body;
    cursor_u32(&peek);
    uint32_t size = cursor_u32(&peek);
    size = size ? size : SMALLEST_ATTR;
    const void *attr = cursor_bytes(&body, size);
    if (!attr || size < SMALLEST_ATTR)
        return error_set(error, "%s: the event description at byte %ju is damaged; record again",
                         recording->name, (uintmax_t)locator_offset(record->locator));
    return events_add(recording, attr, size, &body, error);
}

const struct event *recording_event_by_id(const struct recording *recording, uint64_t id)
{
    const struct recording_store *store = recording->store;
    uint32_t known = intern_find_u64(&store->ids, id);
    return known == NO_ID ? NULL : store->id_owners.items[known];
}

struct event *recording_add_event(struct recording *recording, const char *name,
                                  const struct event_attr *attr)
{
    struct event *event = append_event(recording, attr);
    event->name = arena_string(&recording->store->arena, name, strlen(name));
    event->synthesized = true;
    return event;
}
