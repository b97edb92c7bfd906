#include "script/tracepoints/trace_field.h"

#include "script/tracepoints/trace_guard.h"

#include <ctype.h>
#include <inttypes.h>

const struct trace_field *tracepoint_field(const struct tracepoint *tracepoint, const char *name)
{
    vec_each (field, &tracepoint->fields)
        if (!strcmp(field->name, name))
            return field;
    vec_each (field, &tracepoint->common_fields)
        if (!strcmp(field->name, name))
            return field;
    return NULL;
}

static struct cursor raw_from(const struct full_sample *full, uint64_t offset)
{
    struct cursor cursor =
        cursor_over(full->sample->raw, full->sample->raw_size, full->input->recording->swapped);
    cursor_bytes(&cursor, offset);
    return cursor;
}

static uint64_t read_number(struct cursor cursor, uint32_t size, bool is_signed)
{
    uint64_t value = size == 1   ? cursor_u8(&cursor)
                     : size == 2 ? cursor_u16(&cursor)
                     : size == 4 ? cursor_u32(&cursor)
                                 : cursor_u64(&cursor);
    uint64_t sign = is_signed ? 1ULL << (8 * size - 1) : 0;
    return (value ^ sign) - sign;
}

/* Arrays of char hold addresses and hashes too. Bytes above ASCII may be UTF-8. */
static bool looks_like_text(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (iscntrl((unsigned char)bytes[i]) && !isspace((unsigned char)bytes[i]))
            return false;
    return true;
}

struct trace_value trace_field_read(const struct trace_field *field, const struct full_sample *full)
{
    struct cursor cursor = raw_from(full, field->offset);
    uint64_t size = field->size;
    if (field->is_dynamic) {
        uint32_t place = cursor_u32(&cursor);
        size = place >> 16;
        cursor = raw_from(full, (place & 0xffff) + (field->is_relative ? field->offset + 4 : 0));
    } else if (!field->is_array && (size == 1 || size == 2 || size == 4 || size == 8)) {
        return (struct trace_value){.number = read_number(cursor, size, field->is_signed)};
    } else if (!size) {
        size = cursor_left(&cursor);
    }
    struct trace_value value = {TRACE_BYTES, 0, (const char *)cursor.at,
                                MIN(size, cursor_left(&cursor))};
    size_t length = strnlen(value.bytes, value.size);
    if (field->is_string && length < value.size && looks_like_text(value.bytes, length))
        value = (struct trace_value){TRACE_STRING, 0, value.bytes, length};
    return value;
}

void trace_field_print(const struct trace_field *field, const struct full_sample *full,
                       struct text *out)
{
    struct trace_value value = trace_field_read(field, full);
    if (value.kind == TRACE_NUMBER) {
        text_printf(out, field->is_signed ? "%" PRId64 : "%" PRIu64, value.number);
    } else if (value.kind == TRACE_STRING) {
        text_append_bytes(out, value.bytes, value.size);
    } else {
        text_append(out, "ARRAY[");
        for (size_t i = 0; i < value.size; i++) {
            text_append(out, i ? ", " : "");
            text_append_hex(out, (uint8_t)value.bytes[i], 2, '0');
        }
        text_append_char(out, ']');
    }
}

void tracepoint_print_fields(const struct tracepoint *tracepoint, const struct full_sample *full,
                             struct text *out)
{
    size_t end = out->length + trace_text_limit(full->sample->raw_size);
    vec_each (field, &tracepoint->fields) {
        text_printf(out, "%s%s=", field == tracepoint->fields.items ? "" : " ", field->name);
        trace_field_print(field, full, out);
        /* Fields may overlap, and their names may be of any length. */
        if (out->length > end) {
            out->length = end;
            text_append(out, "...");
            return;
        }
    }
}
