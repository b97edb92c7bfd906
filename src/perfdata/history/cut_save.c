/* Writes a cut in perf's file format: the header, the events, the records and the features. */
#include "perfdata/history/cut.h"
#include "perfdata/history/segment.h"
#include "perfdata/walk.h"

enum { WORD = sizeof(uint64_t), HEADER_SIZE = 104, SECTION_SIZE = 2 * WORD };

struct saving {
    struct cut *cut;
    struct recording *recording; /* its samples still hold their tickets */
    bool swapped;
    FILE *out;
    uint64_t position;
    struct text pending, build_ids;
    VEC(struct text) attrs;
    struct record_scratch scratch;
};

static void flush(struct saving *saving)
{
    if (saving->pending.length)
        fwrite(saving->pending.bytes, 1, saving->pending.length, saving->out);
    saving->position += saving->pending.length;
    text_clear(&saving->pending);
}

static void put_section(struct saving *saving, uint64_t offset, uint64_t size)
{
    append_u64(&saving->pending, offset, saving->swapped);
    append_u64(&saving->pending, size, saving->swapped);
}

/* The stack keeps only its filled part, and a spare word that shows that it had room for more. */
static bool put_sample(struct saving *saving, const struct record *record)
{
    struct sample sample;
    const struct dump *dump = sample_parse(saving->recording, record, &saving->scratch, &sample)
                                  ? cut_dump(saving->cut, &sample)
                                  : NULL;
    if (!dump) {
        text_append_bytes(&saving->pending, record->bytes, record->size);
        return true;
    }
    uint32_t room = MIN(dump->size / WORD * WORD + WORD, dump->requested);
    uint8_t *stack =
        append_with_stack(&saving->pending, record, &sample, room, dump->size, saving->swapped);
    memset(stack + dump->size, 0, room - dump->size);
    return dump_read(dump, stack);
}

static bool put_record(struct saving *saving, const struct record *record)
{
    switch (record->type) {
    case RECORD_SAMPLE:
        return put_sample(saving, record);
    case RECORD_ATTR:
        text_append_bytes(vec_push(&saving->attrs, {0}), record->bytes + RECORD_HEADER_SIZE,
                          record->size - RECORD_HEADER_SIZE);
        return true;
    case RECORD_BUILD_ID:
        text_append_bytes(&saving->build_ids, record->bytes, record->size);
        return true;
    case RECORD_FEATURE:
    case RECORD_TRACING_DATA:
        return true;
    default:
        text_append_bytes(&saving->pending, record->bytes, record->size);
        return true;
    }
}

static bool put_stream(struct saving *saving, uint32_t index, struct job *job, struct error *error)
{
    struct walk walk;
    struct record record;
    uint64_t payload;
    walk_init(&walk, saving->recording, index,
              saving->recording->store->streams.items[index].begin);
    while (!job_cancelled(job) && !ferror(saving->out) && walk_peek(&walk, &record) &&
           walk_payload(&walk, &record, &payload)) {
        if (!put_record(saving, &record)) {
            walk.stop = WALK_FAILED;
            stream_changed(walk.stream, &walk.error);
            break;
        }
        flush(saving);
        walk.offset += record.size + payload;
        job_advance(job, record.size + payload);
    }
    window_deinit(&walk.window);
    return walk.stop != WALK_FAILED || error_set(error, "%s", walk.error.message);
}

static struct feature_section feature_to_save(const struct saving *saving, enum feature feature)
{
    if (feature == FEATURE_BUILD_ID && saving->build_ids.length)
        return (struct feature_section){true, (const uint8_t *)saving->build_ids.bytes,
                                        saving->build_ids.length};
    /* These describe the pipe, and not the file. */
    bool is_stale = feature == FEATURE_COMPRESSED || feature == FEATURE_SAMPLE_TIME ||
                    feature == FEATURE_DIR_FORMAT || feature == FEATURE_AUXTRACE;
    return is_stale ? (struct feature_section){0} : saving->recording->features.sections[feature];
}

/* Returns their bits. */
static uint64_t put_features(struct saving *saving)
{
    _Static_assert(FEATURE_COUNT <= 64, "the features' bits must fit a word");
    uint64_t bits = 0;
    for (enum feature feature = 1; feature < FEATURE_COUNT; feature++)
        bits |= (uint64_t)feature_to_save(saving, feature).present << feature;
    uint64_t offset = saving->position + (uint64_t)__builtin_popcountll(bits) * SECTION_SIZE;
    for (enum feature feature = 1; feature < FEATURE_COUNT; feature++) {
        if (bits >> feature & 1)
            put_section(saving, offset, feature_to_save(saving, feature).size);
        offset += feature_to_save(saving, feature).size;
    }
    for (enum feature feature = 1; feature < FEATURE_COUNT; feature++)
        if (feature_to_save(saving, feature).size)
            text_append_bytes(&saving->pending, feature_to_save(saving, feature).bytes,
                              feature_to_save(saving, feature).size);
    flush(saving);
    return bits;
}

static size_t attr_size_of(const struct saving *saving, size_t index)
{
    return saving->recording->events.items[index]->attr.size ?: SMALLEST_ATTR;
}

/* All of a file's attrs have one SIZE. Their ids follow them. */
static void put_events(struct saving *saving, size_t size)
{
    uint64_t ids = saving->position + saving->attrs.count * (size + SECTION_SIZE);
    uint32_t size_field = saving->swapped ? __builtin_bswap32((uint32_t)size) : (uint32_t)size;
    for (size_t i = 0; i < saving->attrs.count; i++) {
        const struct text *attr = &saving->attrs.items[i];
        char *copy = memset(text_extend(&saving->pending, size), 0, size);
        memcpy(copy, attr->bytes, attr_size_of(saving, i));
        memcpy(copy + offsetof(struct event_attr, size), &size_field, sizeof size_field);
        put_section(saving, ids, attr->length - attr_size_of(saving, i));
        ids += attr->length - attr_size_of(saving, i);
    }
    for (size_t i = 0; i < saving->attrs.count; i++)
        text_append_bytes(&saving->pending, saving->attrs.items[i].bytes + attr_size_of(saving, i),
                          saving->attrs.items[i].length - attr_size_of(saving, i));
    flush(saving);
}

/* Tools that rewrite a file expect the events before the records, so room is left for them. */
static bool put_all(struct saving *saving, struct job *job, struct error *error)
{
    const struct recording *recording = saving->recording;
    size_t attr_size = 0;
    uint64_t data = HEADER_SIZE;
    for (size_t i = 0; i < recording->events.count; i++)
        attr_size = MAX(attr_size, attr_size_of(saving, i));
    vec_each (event, &recording->events)
        data += attr_size + SECTION_SIZE + ((*event)->id_count + 1) * WORD;
    fseeko(saving->out, (off_t)(saving->position = data), SEEK_SET);
    job_begin_stage(job, "Saving", recording->size);
    for (uint32_t index = 0; index < recording->store->streams.count; index += 2)
        if (!put_stream(saving, index, job, error))
            return false;
    if (job_cancelled(job) || ferror(saving->out))
        return !job_cancelled(job) || error_set(error, "cancelled");
    uint64_t data_size = saving->position - data;
    uint64_t features = put_features(saving);

    fseeko(saving->out, (off_t)(saving->position = 0), SEEK_SET);
    text_append(&saving->pending, recording->big_endian ? "2ELIFREP" : "PERFILE2");
    put_section(saving, HEADER_SIZE, attr_size + SECTION_SIZE);
    put_section(saving, HEADER_SIZE, saving->attrs.count * (attr_size + SECTION_SIZE));
    put_section(saving, data, data_size);
    put_section(saving, 0, 0);
    put_section(saving, features, 0);
    put_section(saving, 0, 0);
    flush(saving);
    put_events(saving, attr_size);
    return true;
}

bool cut_save(struct cut *cut, FILE *out, struct job *job, struct error *error)
{
    struct recording *recording = cut_open(cut, job, error);
    if (!recording)
        return false;
    struct saving *saving = NEW(struct saving, 1);
    saving->cut = recording->store->cut;
    saving->recording = recording;
    saving->swapped = recording->swapped;
    saving->out = out;
    recording->store->cut = NULL;
    bool saved = put_all(saving, job, error);
    vec_each (attr, &saving->attrs)
        text_deinit(attr);
    vec_deinit(&saving->attrs);
    text_deinit(&saving->pending);
    text_deinit(&saving->build_ids);
    cut_release(saving->cut);
    free(saving);
    recording_close(recording);
    return saved;
}
