#include "perfdata/raw_records.h"

#include "base/heap.h"
#include "perfdata/reader.h"
#include "perfdata/walk.h"

struct raw_records {
    const struct recording *recording;
    bool sorted, failed;
    struct error error;
    struct walk walk;
    uint32_t next_stream;

    VEC(struct moment) held;
    uint64_t latest, latest_of_last_round, released_until;
    struct reader reader;

    struct raw_record current;
    struct sample sample;
    struct sideband sideband;
    struct arena kept;
    struct record_scratch scratch;
};

struct raw_records *raw_records_create(const struct recording *recording, bool sorted)
{
    struct raw_records *records = NEW(struct raw_records, 1);
    records->recording = recording;
    records->sorted = sorted;
    reader_init(&records->reader, recording);
    return records;
}

void raw_records_destroy(struct raw_records *records)
{
    if (!records)
        return;
    window_deinit(&records->walk.window);
    vec_deinit(&records->held);
    reader_deinit(&records->reader);
    arena_deinit(&records->kept);
    free(records);
}

static const struct raw_record *parse(struct raw_records *records, struct record record)
{
    const struct recording *recording = records->recording;
    struct raw_record *raw = &records->current;
    *raw =
        (struct raw_record){record,
                            {0, record.locator},
                            recording->store->streams.items[locator_stream(record.locator)].name};
    if (record.type == RECORD_SAMPLE) {
        if (sample_parse(recording, &record, &records->scratch, &records->sample))
            raw->moment = (raw->sample = &records->sample)->moment;
    } else if (record_role(record.type) == ROLE_SIDEBAND) {
        arena_deinit(&records->kept);
        records->kept = (struct arena){0};
        const uint8_t *kept = sideband_keep(recording, &record, &records->kept);
        if (kept && sideband_parse(recording, kept, record.locator, &records->sideband))
            raw->moment = (raw->sideband = &records->sideband)->moment;
    }
    return raw;
}

/* A file is followed by the expansion of its compressed records. The recording has already noted
 * whatever damage ends a walk. */
static bool walk_on(struct raw_records *records, struct record *record)
{
    const struct recording *recording = records->recording;
    struct walk *walk = &records->walk;
    uint64_t payload;
    while (!walk->stream || !walk_peek(walk, record) || record_is_compressed(record) ||
           !walk_payload(walk, record, &payload)) {
        if (walk->stop == WALK_FAILED) {
            records->failed = true;
            records->error = walk->error;
        }
        if (records->failed || records->next_stream == recording->store->streams.count)
            return false;
        uint32_t index = records->next_stream++;
        const struct stream *stream = &recording->store->streams.items[index];
        window_deinit(&walk->window);
        *walk = (struct walk){0};
        if (stream->size)
            walk_init(walk, recording, index, stream->begin);
    }
    walk->offset += record->size + payload;
    return true;
}

const struct raw_record *raw_records_at(struct raw_records *records, uint64_t locator)
{
    struct record record;
    records->failed |= !reader_fetch(&records->reader, locator, &record, &records->error);
    return records->failed ? NULL : parse(records, record);
}

static const struct raw_record *release(struct raw_records *records)
{
    uint64_t locator = records->held.items->locator;
    heap_drop_first(&records->held, moment_before);
    return raw_records_at(records, locator);
}

const struct raw_record *raw_records_next(struct raw_records *records)
{
    if (records->held.count && records->held.items->time <= records->released_until)
        return release(records);
    struct record record;
    while (walk_on(records, &record)) {
        const struct raw_record *raw = parse(records, record);
        /* The rounds of one file say nothing about the others of a directory. */
        if (record.type == RECORD_FINISHED_ROUND && !records->recording->is_directory) {
            records->released_until = records->latest_of_last_round;
            records->latest_of_last_round = records->latest;
        }
        if (!records->sorted || !raw->moment.time)
            return raw;
        records->latest = MAX(records->latest, raw->moment.time);
        heap_push(&records->held, moment_before, raw->moment);
    }
    return records->held.count && !records->failed ? release(records) : NULL;
}

const struct error *raw_records_error(const struct raw_records *records)
{
    return records->failed ? &records->error : NULL;
}
