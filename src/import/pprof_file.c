#include "import/pprof_file.h"

#include "base/cursor.h"

enum { WIRE_NUMBER = 0, WIRE_64_BITS = 1, WIRE_BYTES = 2, WIRE_32_BITS = 5 };

/* Unpacked, a message takes up to some fifty times its size. */
enum { LARGEST_MESSAGE = 4 << 20 };

/* A few bytes can name a long string again, and each time it must be compared. */
enum { ANY_FILES_TEXT = 1 << 30, TEXT_PER_BYTE = 64 };

#define AT(type, member) offsetof(Pprof__##type, member)

/* The offsets are those of members; 0 is none. */
static const struct field_kind {
    const char *name;
    const ProtobufCMessageDescriptor *descriptor;
    size_t id, strings[3];
} kinds[PPROF_FIELDS] = {
    [PPROF_SAMPLE_TYPE] = {"sample type",
                           &pprof__value_type__descriptor,
                           0,
                           {AT(ValueType, type), AT(ValueType, unit)}},
    [PPROF_SAMPLE] = {"sample", &pprof__sample__descriptor},
    [PPROF_MAPPING] = {"mapping",
                       &pprof__mapping__descriptor,
                       AT(Mapping, id),
                       {AT(Mapping, path), AT(Mapping, build_id)}},
    [PPROF_LOCATION] = {"location", &pprof__location__descriptor, AT(Location, id)},
    [PPROF_FUNCTION] = {"function",
                        &pprof__function__descriptor,
                        AT(Function, id),
                        {AT(Function, name), AT(Function, linkage_name), AT(Function, path)}},
    [PPROF_STRING] = {"string"},
    [PPROF_PERIOD_TYPE] = {"period type",
                           &pprof__value_type__descriptor,
                           0,
                           {AT(ValueType, type), AT(ValueType, unit)}},
};

struct field {
    size_t position;
    uint64_t number;      /* 0 for one that is not read */
    uint64_t value;       /* or the size of its bytes */
    const uint8_t *bytes; /* NULL if it is a number */
};

static uint64_t take_varint(struct cursor *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(in);
    return 0;
}

bool pprof_blame(enum pprof_field_number field, size_t position, struct error *error)
{
    return error_prefix(error, "the %s at byte %zu", kinds[field].name ?: "field", position);
}

static bool take_field(struct cursor *in, struct field *field, struct error *error)
{
    *field = (struct field){cursor_position(in)};
    uint64_t tag = take_varint(in);
    unsigned wire = tag & 7;
    field->number = tag >> 3 < PPROF_FIELDS ? tag >> 3 : 0;
    bool is_known = wire == WIRE_NUMBER || wire == WIRE_BYTES ||
                    (!field->number && (wire == WIRE_64_BITS || wire == WIRE_32_BITS));
    bool fits = !field->number || field->number == PPROF_COMMENT ||
                (wire == WIRE_BYTES) == !!kinds[field->number].name;
    if (!in->failed && (tag < 8 || !is_known || !fits))
        return error_set(error, "byte %zu: no field of a pprof profile begins here",
                         field->position);
    if (wire == WIRE_NUMBER || wire == WIRE_BYTES)
        field->value = take_varint(in);
    if (wire != WIRE_NUMBER)
        field->bytes = cursor_bytes(in, wire == WIRE_BYTES     ? field->value
                                        : wire == WIRE_64_BITS ? 8
                                                               : 4);
    if (!in->failed)
        return true;
    error_format(error, "it runs past the end; the file is cut off or damaged");
    return pprof_blame(field->number, field->position, error);
}

/* Text may pass for fields, but not for a message that begins with a small number's tag. */
bool pprof_file_recognise(const char *head, size_t size)
{
    enum { MOST_FIELDS_FIRST = 1000 };
    struct cursor in = cursor_over(head, size, false);
    struct field field;
    struct error error;
    for (int i = 0; i < MOST_FIELDS_FIRST && take_field(&in, &field, &error) && field.number; i++) {
        bool is_first_string = field.number == PPROF_STRING && !field.value;
        bool is_message = kinds[field.number].descriptor && field.value >= 2;
        if (is_first_string || (is_message && field.bytes[0] == (1 << 3 | WIRE_NUMBER)))
            return true;
    }
    return false;
}

static void *allocate_lasting(void *arena, size_t size)
{
    return arena_alloc(arena, size);
}

static void *allocate_scratch(void *context, size_t size)
{
    struct pprof_scratch *scratch = context;
    size_t start = scratch->used;
    scratch->used += roundup(size, sizeof(uint64_t));
    return scratch->used <= scratch->size ? scratch->bytes + start
                                          : arena_alloc(&scratch->overflow, size);
}

static void empty_scratch(struct pprof_scratch *scratch)
{
    if (scratch->used >= scratch->size) {
        arena_deinit(&scratch->overflow);
        free(scratch->bytes);
        scratch->size = 2 * scratch->used + 4096;
        scratch->bytes = xmalloc(scratch->size);
    }
    scratch->used = 0;
}

static void free_nothing(void *context UNUSED, void *pointer UNUSED)
{
}

static const void *unpack(const struct field *field, ProtobufCAllocator allocator,
                          struct error *error)
{
    const void *message = NULL;
    if (field->value > LARGEST_MESSAGE)
        error_format(error, "it is larger than the limit of %d MiB", LARGEST_MESSAGE >> 20);
    else if (!(message = protobuf_c_message_unpack(kinds[field->number].descriptor, &allocator,
                                                   field->value, field->bytes)))
        error_format(error, "its fields are malformed");
    if (!message)
        pprof_blame(field->number, field->position, error);
    return message;
}

static uint64_t member_at(const void *message, size_t offset)
{
    return *(const uint64_t *)((const char *)message + offset);
}

static bool add_part(struct pprof_file *file, const struct field *field, struct error *error)
{
    const void *message =
        unpack(field, (ProtobufCAllocator){allocate_lasting, free_nothing, &file->arena}, error);
    if (!message)
        return false;
    struct pprof_parts *parts = &file->parts[field->number];
    vec_push(&parts->list, {message, field->position});
    if (!kinds[field->number].id)
        return true;
    uint64_t id = member_at(message, kinds[field->number].id);
    if (intern_u64(&parts->ids, id) + 1 == parts->list.count)
        return true;
    error_format(error, "an earlier one has its id, %ju", (uintmax_t)id);
    return pprof_blame(field->number, field->position, error);
}

static bool add_field(struct pprof_file *file, const struct field *field, struct error *error)
{
    if (field->number == PPROF_SAMPLE)
        return true;
    if (kinds[field->number].descriptor)
        return add_part(file, field, error);
    if (field->number == PPROF_STRING)
        vec_push(&file->strings,
                 {field->value
                      ? arena_string(&file->arena, (const char *)field->bytes, field->value)
                      : "",
                  field->value});
    else if (field->number != PPROF_COMMENT)
        file->numbers[field->number] = field->value;
    else if (!field->bytes)
        vec_push(&file->comments, field->value);
    else
        for (struct cursor in = cursor_over(field->bytes, field->value, false); cursor_left(&in);)
            vec_push(&file->comments, take_varint(&in));
    return true;
}

static bool check_string(struct pprof_file *file, uint64_t index, struct error *error)
{
    if (index >= file->strings.count)
        return error_set(error, "it names string %ju, and the file has only %zu", (uintmax_t)index,
                         file->strings.count);
    uint64_t limit = ANY_FILES_TEXT + (uint64_t)file->size * TEXT_PER_BYTE;
    file->text_named += file->strings.items[index].length;
    return file->text_named <= limit ||
           error_set(error, "the strings named up to here are longer than the limit of %ju MiB",
                     (uintmax_t)limit >> 20);
}

static bool check_members(struct pprof_file *file, enum pprof_field_number field,
                          const void *message, struct error *error)
{
    for (size_t i = 0; i < ARRAY_SIZE(kinds->strings) && kinds[field].strings[i]; i++)
        if (!check_string(file, member_at(message, kinds[field].strings[i]), error))
            return false;
    return true;
}

/* Each line names its function's strings again. */
static bool check_lines(struct pprof_file *file, const Pprof__Location *location,
                        struct error *error)
{
    for (size_t i = 0; i < location->n_lines; i++) {
        uint32_t index =
            intern_find_u64(&file->parts[PPROF_FUNCTION].ids, location->lines[i]->function);
        if (index != NO_ID &&
            !check_members(file, PPROF_FUNCTION, pprof_message(file, PPROF_FUNCTION, index), error))
            return false;
    }
    return true;
}

static bool check_strings(struct pprof_file *file, struct error *error)
{
    if (!file->strings.count)
        return error_set(error, "byte %zu: it ends without any strings; the file is cut off",
                         file->size);
    for (unsigned field = 0; field < PPROF_FIELDS; field++)
        vec_each (part, &file->parts[field].list)
            if (!check_members(file, field, part->message, error))
                return pprof_blame(field, part->position, error);
    vec_each (part, &file->parts[PPROF_LOCATION].list)
        if (!check_lines(file, part->message, error))
            return pprof_blame(PPROF_LOCATION, part->position, error);
    vec_each (comment, &file->comments)
        if (!check_string(file, *comment, error))
            return error_prefix(error, "a comment");
    static const int naming[] = {PPROF_DROPPED_FRAMES, PPROF_KEPT_FRAMES, PPROF_DEFAULT_TYPE};
    for (size_t i = 0; i < ARRAY_SIZE(naming); i++)
        if (!check_string(file, file->numbers[naming[i]], error))
            return error_prefix(error, "field %d", naming[i]);
    return true;
}

static void index_low_ids(struct pprof_parts *parts)
{
    enum { IDS_FOR_EACH_PART = 4 };
    parts->low_ids = (size_t)parts->ids.count * IDS_FOR_EACH_PART;
    parts->by_low_id = NEW(uint32_t, parts->low_ids);
    memset(parts->by_low_id, 0xff, parts->low_ids * sizeof *parts->by_low_id);
    const uint64_t *ids = parts->ids.keys;
    for (uint32_t i = 0; i < parts->ids.count; i++)
        if (ids[i] < parts->low_ids)
            parts->by_low_id[ids[i]] = i;
}

bool pprof_file_init(struct pprof_file *file, const char *bytes, size_t size, struct error *error)
{
    *file = (struct pprof_file){(const uint8_t *)bytes, size};
    struct field field;
    for (struct cursor in = cursor_over(bytes, size, false); cursor_left(&in);)
        if (!take_field(&in, &field, error) || !add_field(file, &field, error))
            return false;
    for (size_t i = 0; i < PPROF_FIELDS; i++)
        index_low_ids(&file->parts[i]);
    return check_strings(file, error);
}

void pprof_file_deinit(struct pprof_file *file)
{
    for (size_t i = 0; i < PPROF_FIELDS; i++) {
        vec_deinit(&file->parts[i].list);
        intern_deinit(&file->parts[i].ids);
        free(file->parts[i].by_low_id);
    }
    vec_deinit(&file->strings);
    vec_deinit(&file->comments);
    arena_deinit(&file->arena);
    arena_deinit(&file->scratch.overflow);
    free(file->scratch.bytes);
}

static bool check_labels(struct pprof_file *file, const Pprof__Sample *sample, struct error *error)
{
    for (size_t i = 0; i < sample->n_labels; i++) {
        const Pprof__Label *label = sample->labels[i];
        if (!check_string(file, label->key, error) || !check_string(file, label->text, error) ||
            !check_string(file, label->unit, error))
            return false;
    }
    return true;
}

bool pprof_file_next_sample(struct pprof_file *file, struct pprof_part *sample, struct error *error)
{
    struct cursor in = cursor_over(file->bytes, file->size, false);
    cursor_bytes(&in, file->next_sample);
    struct field field = {0};
    while (field.number != PPROF_SAMPLE && cursor_left(&in))
        if (!take_field(&in, &field, error))
            return false;
    file->next_sample = cursor_position(&in);
    *sample = (struct pprof_part){NULL, field.position};
    if (field.number != PPROF_SAMPLE)
        return true;
    empty_scratch(&file->scratch);
    sample->message =
        unpack(&field, (ProtobufCAllocator){allocate_scratch, free_nothing, &file->scratch}, error);
    return sample->message && (check_labels(file, sample->message, error) ||
                               pprof_blame(PPROF_SAMPLE, field.position, error));
}

bool pprof_file_search(const struct pprof_file *file, enum pprof_field_number field, uint64_t id,
                       uint32_t *index, struct error *error)
{
    *index = intern_find_u64(&file->parts[field].ids, id);
    return *index != NO_ID ||
           error_set(error, "no %s has the id %ju", kinds[field].name, (uintmax_t)id);
}
