#include "print/export/export_pprof.h"

#include "base/escape.h"

#define ZLIB_CONST
#include <zlib.h>

/* Field numbers, by message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
};
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STRING };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME };

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };
enum { BATCH_SIZE = 1 << 16 };

struct writer {
    FILE *stream;
    z_stream gzip;
    struct string_pool strings;
    struct text profile, message, part; /* by depth of nesting */
};

static void put_varint(struct text *out, uint64_t value)
{
    for (; value > 0x7f; value >>= 7)
        text_append_char(out, (char)(value | 0x80));
    text_append_char(out, (char)value);
}

static void put_number(struct text *out, unsigned field, uint64_t value)
{
    put_varint(out, field << 3 | WIRE_NUMBER);
    put_varint(out, value);
}

/* Moves INNER into a field of OUT. */
static void put_nested(struct text *out, unsigned field, struct text *inner)
{
    put_varint(out, field << 3 | WIRE_BYTES);
    put_varint(out, inner->length);
    text_append_bytes(out, inner->bytes, inner->length);
    text_clear(inner);
}

static void put_string(struct writer *writer, struct text *out, unsigned field, const char *string)
{
    put_number(out, field, string_pool_add(&writer->strings, string));
}

static void compress_batch(struct writer *writer, int flush)
{
    writer->gzip.next_in = (const Bytef *)writer->profile.bytes;
    writer->gzip.avail_in = (uInt)writer->profile.length;
    do {
        Bytef packed[BATCH_SIZE];
        writer->gzip.next_out = packed;
        writer->gzip.avail_out = sizeof packed;
        deflate(&writer->gzip, flush);
        fwrite(packed, 1, sizeof packed - writer->gzip.avail_out, writer->stream);
    } while (!writer->gzip.avail_out);
    text_clear(&writer->profile);
}

static void end_message(struct writer *writer, unsigned field)
{
    put_nested(&writer->profile, field, &writer->message);
    if (writer->profile.length >= BATCH_SIZE)
        compress_batch(writer, Z_NO_FLUSH);
}

static void write_value_type(struct writer *writer, unsigned field, const char *type,
                             const char *unit)
{
    put_string(writer, &writer->message, VALUE_TYPE, type);
    put_string(writer, &writer->message, VALUE_UNIT, unit);
    end_message(writer, field);
}

static void write_description(struct writer *writer, const struct stack_export *stacks)
{
    struct text event = {0};
    text_append_escaped(&event, stacks->event->name);
    /* Stores of profiles know CPU time by these names. */
    const char *type = stacks->event->counts_nanoseconds ? "cpu" : text_string(&event);
    const char *unit = stacks->event->unit ?: EVENT_UNIT_COUNT;
    write_value_type(writer, PROFILE_SAMPLE_TYPE, "samples", "count");
    write_value_type(writer, PROFILE_SAMPLE_TYPE, type, unit);
    write_value_type(writer, PROFILE_PERIOD_TYPE, type, unit);
    put_number(&writer->profile, PROFILE_PERIOD,
               stacks->total.period / MAX(stacks->total.samples, 1));
    text_deinit(&event);

    const struct profile *profile = stacks->selection->profile;
    const struct features *features = &profile->inputs[0]->recording->features;
    if (profile->input_count > 1)
        return;
    put_number(&writer->profile, PROFILE_DURATION, profile->last_time - profile->first_time);
    if (features->clock.present)
        put_number(&writer->profile, PROFILE_TIME,
                   features->clock.wall_ns + profile->first_time - features->clock.clock_ns);
}

static void write_samples(struct writer *writer, const struct stack_export *stacks)
{
    uint32_t *path = NEW(uint32_t, stacks->depth_count);
    for (uint32_t i = 0; i < stacks->node_count && !ferror(writer->stream); i++) {
        const struct export_node *node = &stacks->nodes[i];
        path[node->depth] = node->name;
        if (!node->self.samples)
            continue;
        for (uint32_t depth = node->depth; depth; depth--)
            put_varint(&writer->part, path[depth] + 1);
        put_nested(&writer->message, SAMPLE_LOCATIONS, &writer->part);
        put_number(&writer->message, SAMPLE_VALUE, node->self.samples);
        put_number(&writer->message, SAMPLE_VALUE, node->self.period);
        put_string(writer, &writer->part, LABEL_KEY, "comm");
        put_string(writer, &writer->part, LABEL_STRING, stacks->names.items[path[0]].label);
        put_nested(&writer->message, SAMPLE_LABEL, &writer->part);
        end_message(writer, PROFILE_SAMPLE);
    }
    free(path);
}

static uint32_t write_mapping(struct writer *writer, struct intern_table *mappings,
                              const char *object)
{
    uint32_t known = mappings->count;
    uint32_t id = intern_u64(mappings, string_pool_add(&writer->strings, object)) + 1;
    if (id > known) {
        put_number(&writer->message, MAPPING_ID, id);
        put_string(writer, &writer->message, MAPPING_FILE, object);
        put_number(&writer->message, MAPPING_HAS_FUNCTIONS, true);
        end_message(writer, PROFILE_MAPPING);
    }
    return id;
}

/* pprof takes the first mapping for the main binary: that of the costliest stack's root will do. */
static const char *main_object(const struct stack_export *stacks)
{
    const struct export_node *best = NULL;
    for (const struct export_node *node = stacks->nodes; node < stacks->nodes + stacks->node_count;
         node++)
        if (node->depth == 1 && (!best || node->total.period > best->total.period))
            best = node;
    return best ? stacks->names.items[best->name].object : "";
}

static void write_names(struct writer *writer, const struct stack_export *stacks)
{
    struct intern_table mappings = {0};
    write_mapping(writer, &mappings, main_object(stacks));
    vec_each (name, &stacks->names) {
        if (!name->function)
            continue;
        uint64_t id = (uint64_t)(name - stacks->names.items) + 1;
        uint32_t mapping = write_mapping(writer, &mappings, name->object);
        put_number(&writer->message, FUNCTION_ID, id);
        put_string(writer, &writer->message, FUNCTION_NAME, name->label);
        end_message(writer, PROFILE_FUNCTION);
        put_number(&writer->message, LOCATION_ID, id);
        put_number(&writer->message, LOCATION_MAPPING, mapping);
        put_number(&writer->part, LINE_FUNCTION, id);
        put_nested(&writer->message, LOCATION_LINE, &writer->part);
        end_message(writer, PROFILE_LOCATION);
    }
    intern_deinit(&mappings);
}

void export_pprof(const struct stack_export *stacks, FILE *stream)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16 };
    struct writer writer = {.stream = stream};
    if (deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    string_pool_add(&writer.strings, ""); /* the format wants it first */
    write_description(&writer, stacks);
    write_samples(&writer, stacks);
    write_names(&writer, stacks);
    for (uint32_t i = 0; i < writer.strings.strings.count; i++) {
        text_append(&writer.message, string_pool_get(&writer.strings, i));
        end_message(&writer, PROFILE_STRING);
    }
    compress_batch(&writer, Z_FINISH);
    deflateEnd(&writer.gzip);
    string_pool_deinit(&writer.strings);
    text_deinit(&writer.profile);
    text_deinit(&writer.message);
    text_deinit(&writer.part);
}
