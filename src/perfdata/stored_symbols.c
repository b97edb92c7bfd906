#include "perfdata/stored_symbols.h"

static void read_plain_file(struct stored_file *file, struct cursor *in)
{
    file->path = cursor_string(in);
    file->kind = cursor_u32(in);
    file->first_address = cursor_u64(in);
    for (uint32_t left = cursor_u32(in); left && !in->failed; left--) {
        struct stored_symbol symbol = {.address = cursor_u64(in)};
        symbol.size = cursor_u32(in);
        if ((symbol.name = cursor_string(in)))
            vec_push(&file->symbols, symbol);
    }
    file->has_first_offset = file->kind != STORED_DEX && cursor_left(in);
    if (file->has_first_offset)
        file->first_offset = cursor_u64(in);
}

/* A field of a protobuf message. One whose value is zero or empty is not written. */
struct field {
    uint64_t number, value;
    struct cursor bytes;
};

static uint64_t read_varint(struct cursor *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(in);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (!(byte & 0x80))
            return value;
    }
    cursor_fail(in);
    return 0;
}

static struct cursor take(struct cursor *in, uint64_t size)
{
    const void *bytes = cursor_bytes(in, size);
    return cursor_over(bytes, bytes ? size : 0, in->swapped);
}

static bool next_field(struct cursor *in, struct field *field)
{
    enum { VARINT, FIXED_64, COUNTED, FIXED_32 = 5 };
    if (!cursor_left(in))
        return false;
    uint64_t key = read_varint(in);
    unsigned type = key & 7;
    *field = (struct field){key >> 3, type == VARINT ? read_varint(in) : 0, take(in, 0)};
    if (type == COUNTED)
        field->bytes = take(in, read_varint(in));
    else if (type == FIXED_64 || type == FIXED_32)
        cursor_bytes(in, type == FIXED_64 ? 8 : 4);
    else if (type != VARINT)
        cursor_fail(in);
    return !in->failed;
}

static const char *string_of(const struct field *field, struct arena *strings)
{
    return arena_string(strings, (const char *)field->bytes.at, cursor_left(&field->bytes));
}

static void read_protobuf_symbol(struct stored_file *file, struct cursor *in, struct arena *strings)
{
    enum { ADDRESS = 1, SIZE, NAME };
    struct stored_symbol symbol = {0};
    for (struct field field; next_field(in, &field);)
        if (field.number == ADDRESS)
            symbol.address = field.value;
        else if (field.number == SIZE)
            symbol.size = field.value;
        else if (field.number == NAME)
            symbol.name = string_of(&field, strings);
    if (symbol.name && !in->failed)
        vec_push(&file->symbols, symbol);
}

static void read_protobuf_file(struct stored_file *file, struct cursor *in, struct arena *strings)
{
    enum { PATH = 1, KIND, FIRST_ADDRESS, SYMBOL, DEX_DETAILS, ELF_DETAILS, MODULE_DETAILS };
    enum { FIRST_OFFSET = 1 };
    for (struct field field, detail; next_field(in, &field);) {
        if (field.number == PATH) {
            file->path = string_of(&field, strings);
        } else if (field.number == KIND) {
            file->kind = field.value;
        } else if (field.number == FIRST_ADDRESS) {
            file->first_address = field.value;
        } else if (field.number == SYMBOL) {
            read_protobuf_symbol(file, &field.bytes, strings);
        } else if (field.number == ELF_DETAILS || field.number == MODULE_DETAILS) {
            file->has_first_offset = true;
            while (next_field(&field.bytes, &detail))
                if (detail.number == FIRST_OFFSET)
                    file->first_offset = detail.value;
        }
        if (field.bytes.failed)
            cursor_fail(in);
    }
}

void stored_files_read(stored_files *files, struct cursor *in, bool is_protobuf,
                       struct arena *strings)
{
    while (cursor_left(in)) {
        struct cursor entry = take(in, cursor_u32(in));
        struct stored_file file = {0};
        if (is_protobuf)
            read_protobuf_file(&file, &entry, strings);
        else
            read_plain_file(&file, &entry);
        /* Without its end, a file's symbols cannot be placed. */
        if (entry.failed)
            cursor_fail(in);
        if (!in->failed && file.path && file.symbols.count)
            vec_push(files, file);
        else
            vec_deinit(&file.symbols);
    }
}

void stored_files_deinit(stored_files *files)
{
    vec_each (file, files)
        vec_deinit(&file->symbols);
    vec_deinit(files);
}
