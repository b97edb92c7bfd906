/* The header of the file format: where the attrs, the records and the features lie. */
#include "perfdata/store.h"

enum { HEADER_SIZE_WITHOUT_FEATURES = 72, HEADER_SIZE = 104 };
enum { LARGEST_ATTR = 4096 };

struct section {
    uint64_t offset, size;
};

struct file_header {
    uint64_t attr_size; /* with the section of its ids */
    struct section attrs, data;
    uint64_t features[FEATURE_BITS / 64];
};

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

/* What people give us by mistake. */
static const struct {
    const char *magic;
    size_t size;
    const char *advice;
} foreign_kinds[] = {
    {SIGNATURE("\177ELF"), "it is a program; record it with `perf record -g COMMAND`"},
    {SIGNATURE("\037\213"), "it is compressed; unpack it with gunzip"},
    {SIGNATURE("\3757zXZ"), "it is compressed; unpack it with unxz"},
    {SIGNATURE("\050\265\057\375"), "it is compressed; unpack it with unzstd"},
    {SIGNATURE("BZh"), "it is compressed; unpack it with bunzip2"},
    {SIGNATURE("SIMPLEPERF"), "it is simpleperf's converted output; open the perf.data behind it"},
    {SIGNATURE(""), "make one with `perf record COMMAND`"},
};

static bool refuse_foreign(const struct recording *recording, const uint8_t *bytes, size_t size,
                           struct error *error)
{
    size_t kind = 0;
    while (size < foreign_kinds[kind].size ||
           memcmp(bytes, foreign_kinds[kind].magic, foreign_kinds[kind].size))
        kind++;
    return error_set(error, "%s: not a perf recording: %s", recording->name,
                     foreign_kinds[kind].advice);
}

static bool refuse_cut(const struct recording *recording, uint64_t size, struct error *error)
{
    return error_set(error, "%s: cut off at byte %ju, within its header; copy or record it again",
                     recording->name, (uintmax_t)size);
}

static const char first_magic[] = "PERFFILE", little_magic[] = "PERFILE2", big_magic[] = "2ELIFREP";

bool header_has_magic(const void *bytes, size_t size)
{
    size = MIN(size, MAGIC_SIZE);
    return !memcmp(bytes, first_magic, size) || !memcmp(bytes, little_magic, size) ||
           !memcmp(bytes, big_magic, size);
}

bool header_identify(struct recording *recording, const uint8_t *bytes, size_t size,
                     struct error *error)
{
    if (!size)
        return error_set(error, "%s: empty; make a recording with `perf record COMMAND`",
                         recording->name);
    if (!header_has_magic(bytes, size))
        return refuse_foreign(recording, bytes, size, error);
    if (size < PIPE_HEADER_SIZE)
        return refuse_cut(recording, size, error);
    /* The first version's magic reads the same in both orders, but the small size does not. */
    recording->big_endian = !memcmp(bytes, big_magic, MAGIC_SIZE) ||
                            (!memcmp(bytes, first_magic, MAGIC_SIZE) && !bytes[MAGIC_SIZE]);
    recording->swapped = recording->big_endian != HOST_BIG_ENDIAN;
    recording->is_pipe = load_u64(bytes + MAGIC_SIZE, recording->swapped) == PIPE_HEADER_SIZE;
    return true;
}

static struct section take_section(struct cursor *in)
{
    struct section section = {.offset = cursor_u64(in)};
    section.size = cursor_u64(in);
    return section;
}

static bool lies_within(struct section section, const struct stream *stream)
{
    return section.offset <= stream->size && section.size <= stream->size - section.offset;
}

static struct file_header parse_header(const struct recording *recording, struct cursor *in)
{
    struct file_header header = {0};
    cursor_bytes(in, MAGIC_SIZE);
    uint64_t size = cursor_u64(in);
    header.attr_size = cursor_u64(in);
    header.attrs = take_section(in);
    header.data = take_section(in);
    take_section(in); /* event types, long unused */
    if (size == HEADER_SIZE_WITHOUT_FEATURES)
        return header;
    for (size_t i = 0; i < ARRAY_SIZE(header.features); i++)
        header.features[i] = cursor_u64(in);
    /* The bitmap is of longs. Where those had 32 bits, the host's name shows in the other half. */
    if (recording->big_endian && !(header.features[0] >> FEATURE_HOSTNAME & 1) &&
        header.features[0] >> (32 + FEATURE_HOSTNAME) & 1)
        for (size_t i = 0; i < ARRAY_SIZE(header.features); i++)
            header.features[i] = header.features[i] << 32 | header.features[i] >> 32;
    return header;
}

static bool refuse_damaged(const struct recording *recording, const char *what, uint64_t offset,
                           struct error *error)
{
    return error_set(error, "%s: damaged header: %s at byte %ju; copy or record it again",
                     recording->name, what, (uintmax_t)offset);
}

static bool read_events(struct recording *recording, const struct stream *stream,
                        const struct file_header *header, struct error *error)
{
    if (header->attr_size < SMALLEST_ATTR + sizeof(struct section) ||
        header->attr_size > LARGEST_ATTR + sizeof(struct section))
        return refuse_damaged(recording, "an impossible size of events", 16, error);
    if (header->attrs.size < header->attr_size)
        return refuse_damaged(recording, "a list of no events", header->attrs.offset, error);
    if (!lies_within(header->attrs, stream))
        return refuse_cut(recording, stream->size, error);

    uint8_t entry[LARGEST_ATTR + sizeof(struct section)];
    size_t attr_size = header->attr_size - sizeof(struct section);
    uint64_t room = stream->size; /* lists that overlap must not multiply the work */
    for (uint64_t i = 0; i < header->attrs.size / header->attr_size; i++) {
        uint64_t offset = header->attrs.offset + i * header->attr_size;
        if (!stream_read(stream, offset, entry, header->attr_size, error))
            return false;
        struct cursor in =
            cursor_over(entry + attr_size, sizeof(struct section), recording->swapped);
        struct section ids = take_section(&in);
        if (!lies_within(ids, stream) || ids.size > room)
            return refuse_damaged(recording, "an event with ids outside the file", offset, error);
        room -= ids.size;
        void *list = xmalloc(ids.size);
        in = cursor_over(list, ids.size, recording->swapped);
        bool added = stream_read(stream, ids.offset, list, ids.size, error) &&
                     events_add(recording, entry, attr_size, &in, error);
        free(list);
        if (!added)
            return false;
    }
    return true;
}

/* Reads the features that lie whole in the file, and counts the others in *MISSING. */
static bool read_features(struct recording *recording, const struct stream *stream,
                          const struct file_header *header, unsigned *missing, struct error *error)
{
    struct section entry = {stream->end, sizeof(struct section)};
    uint64_t room = stream->size;
    for (unsigned feature = 0; feature < FEATURE_BITS; feature++) {
        if (!(header->features[feature / 64] >> feature % 64 & 1))
            continue;
        uint8_t bytes[sizeof(struct section)];
        struct section section = {UINT64_MAX, 0};
        if (lies_within(entry, stream)) {
            if (!stream_read(stream, entry.offset, bytes, sizeof bytes, error))
                return false;
            struct cursor in = cursor_over(bytes, sizeof bytes, recording->swapped);
            section = take_section(&in);
            entry.offset += entry.size;
        }
        if (!lies_within(section, stream) || section.size > room) {
            ++*missing;
            continue;
        }
        size_t size = feature < FEATURE_COUNT || feature_has_symbols(feature) ? section.size : 0;
        room -= size;
        void *content = arena_alloc(&recording->store->arena, size);
        if (!stream_read(stream, section.offset, content, size, error))
            return false;
        features_add(recording, feature, content, size);
    }
    return true;
}

/* A recorder writes the size of its records last. With a size of 0, a table of features tells a
 * recording of nothing from an unfinished one: read as an offset, a record's header is huge. */
static bool is_unfinished(const struct recording *recording, const struct stream *stream,
                          const struct file_header *header)
{
    uint8_t word[sizeof(uint64_t)];
    struct error ignored;
    if (header->data.size)
        return false;
    if (!stream_read(stream, header->data.offset, word, sizeof word, &ignored))
        return header->features[0] || stream->size > header->data.offset;
    uint64_t offset = load_u64(word, recording->swapped);
    return offset <= header->data.offset || offset > stream->size;
}

bool header_read(struct recording *recording, struct stream *stream, struct error *error)
{
    uint8_t bytes[HEADER_SIZE];
    size_t size = MIN(sizeof bytes, stream->size);
    if (!stream_read(stream, 0, bytes, size, error) ||
        !header_identify(recording, bytes, size, error))
        return false;
    if (recording->is_pipe) {
        stream->begin = PIPE_HEADER_SIZE;
        return true;
    }

    struct cursor in = cursor_over(bytes, size, recording->swapped);
    struct file_header header = parse_header(recording, &in);
    if (in.failed)
        return refuse_cut(recording, size, error);
    if (!read_events(recording, stream, &header, error))
        return false;
    if ((header.data.offset | header.data.size) >> LOCATOR_OFFSET_BITS)
        return refuse_damaged(recording, "an impossible place of the records", 40, error);
    if (header.data.offset > stream->size)
        return refuse_cut(recording, stream->size, error);
    recording->data_offset = stream->begin = header.data.offset;
    recording->data_size = header.data.size;
    recording->store->has_data_files = header.features[0] >> FEATURE_DIR_FORMAT & 1;
    if (is_unfinished(recording, stream, &header)) {
        recording->store->unfinished = true;
        return true;
    }

    stream->end = header.data.offset + header.data.size;
    unsigned missing = 0;
    if (!read_features(recording, stream, &header, &missing, error))
        return false;
    /* A cut among the records is the scan's to report. */
    if (missing && stream->end <= stream->size && !recording->partial)
        recording_note_damage(recording, DAMAGE_CUT, stream->end, 0,
                              "the file is incomplete: it has all its records, but %u of the "
                              "header's sections after byte %ju are missing",
                              missing, (uintmax_t)stream->end);
    return true;
}
