#include "perfdata/expand.h"

#include "perfdata/inflate.h"
#include "perfdata/packed_copy.h"

_Static_assert((size_t)INFLATER_SPARE_ROOM <= COPY_SPARE_ROOM, "the copy lends its room");

struct expander {
    const struct expansion *expansion;
    struct walk *walk;
    struct packed_copy *copy;
};

static uint64_t next_locator(const struct expander *expander)
{
    return locator_at(expander->walk->stream_index + 1, packed_copy_size(expander->copy));
}

static void *find_room(void *context, size_t *wished)
{
    return packed_copy_room(((struct expander *)context)->copy, wished);
}

static bool take_inflated(void *context, const uint8_t *bytes, size_t size, struct error *error)
{
    struct expander *expander = context;
    uint64_t locator = next_locator(expander);
    struct cursor in = cursor_over(bytes, size, expander->walk->swapped);
    for (struct record record; chunk_next_record(&in, locator, &record);)
        if (!expander->expansion->take(expander->expansion->context, &record))
            return false;
    return packed_copy_advance(expander->copy, size, error);
}

static bool take_plain(struct expander *expander, struct record record, uint64_t payload)
{
    struct walk *walk = expander->walk;
    uint64_t offset = walk->offset, size = record.size + payload;
    record.locator = next_locator(expander);
    if (!expander->expansion->take(expander->expansion->context, &record))
        return false;
    for (uint64_t done = 0; done < size; done += RECORD_MAX_SIZE) {
        size_t piece = MIN(size - done, RECORD_MAX_SIZE);
        const uint8_t *bytes =
            window_show(&walk->window, walk->stream, offset + done, piece, &walk->error);
        if (!bytes || !packed_copy_append(expander->copy, bytes, piece, &walk->error))
            return false;
    }
    return true;
}

void walk_expand(struct walk *walk, struct recording *recording, const struct expansion *expansion,
                 struct job *job)
{
    struct expander expander = {expansion, walk, packed_copy_create(walk->stream->name)};
    struct inflater inflater = {.find_room = find_room};
    struct record record;
    uint64_t payload;
    walk->stop = WALK_ON;
    if (job_workers(job) > 1)
        packed_copy_pack_aside(expander.copy);
    while (!walk->stop && packed_copy_size(expander.copy) < expansion->limit &&
           !job_cancelled(job) && walk_peek(walk, &record) &&
           walk_payload(walk, &record, &payload)) {
        uint64_t next = walk->offset + record.size + payload;
        bool compressed = record_is_compressed(&record);
        if (compressed)
            expansion->counts[record.type]++;
        if (compressed ? !inflater_feed(&inflater, recording, &record, take_inflated, &expander,
                                        &walk->error)
                       : !take_plain(&expander, record, payload))
            walk->stop = WALK_FAILED;
        else if (inflater.fault)
            walk->stop = WALK_GARBAGE;
        else
            walk->offset = next;
        job_advance(job, record.size + payload);
    }
    walk->fault = inflater.fault;
    if (walk->stop == WALK_END && inflater.held)
        walk->stop = WALK_CUT;
    struct error second;
    if (!packed_copy_end(expander.copy, walk->stop == WALK_FAILED ? &second : &walk->error))
        walk->stop = WALK_FAILED;
    stream_init_copy(&recording->store->streams.items[walk->stream_index + 1], walk->stream->name,
                     expander.copy);
    packed_copy_release(expander.copy);
    inflater_deinit(&inflater);
}
