/* The BPF programs in a recording's header. Each is the kernel's bpf_prog_info, followed by the
 * arrays that it points to, with offsets for pointers. */
#include "base/text.h"
#include "perfdata/store.h"

/* Offsets in bpf_prog_info. */
enum {
    INFO_ID = 4,
    INFO_TAG = 8,
    INFO_CODE_SIZE = 16,
    INFO_CODE = 24,
    INFO_NAME = 64,
    INFO_FUNCTION_COUNT = 104,
    INFO_ADDRESSES = 112,
    INFO_SIZES = 120,
    INFO_TAGS = 200,
};

/* Which arrays were saved. */
enum { HAS_CODE = 1 << 0, HAS_ADDRESSES = 1 << 3, HAS_SIZES = 1 << 4, HAS_TAGS = 1 << 8 };
enum { TAG_SIZE = 8, NAME_SIZE = 16 };

static struct cursor from(struct cursor whole, uint64_t offset)
{
    cursor_bytes(&whole, offset);
    return whole;
}

static uint32_t u32_at(struct cursor whole, uint64_t offset)
{
    cursor_bytes(&whole, offset);
    return cursor_u32(&whole);
}

static uint64_t u64_at(struct cursor whole, uint64_t offset)
{
    cursor_bytes(&whole, offset);
    return cursor_u64(&whole);
}

static const char *function_name(struct arena *arena, struct cursor *tag, const char *program)
{
    struct text name = {0};
    text_append(&name, "bpf_prog_");
    for (int i = 0; i < TAG_SIZE; i++)
        text_append_hex(&name, cursor_u8(tag), 2, '0');
    if (program && *program)
        text_printf(&name, "_%.*s", NAME_SIZE, program);
    const char *kept = arena_string(arena, name.bytes, name.length);
    text_deinit(&name);
    return kept;
}

static void add_functions(struct recording *recording, struct cursor info, struct cursor data,
                          uint64_t arrays)
{
    struct cursor addresses = from(data, u64_at(info, INFO_ADDRESSES));
    struct cursor sizes = from(data, u64_at(info, INFO_SIZES));
    struct cursor code = from(data, u64_at(info, INFO_CODE));
    struct cursor tags =
        arrays & HAS_TAGS ? from(data, u64_at(info, INFO_TAGS)) : from(info, INFO_TAG);
    struct cursor name = from(info, INFO_NAME);
    bool has_code = arrays & HAS_CODE && u32_at(info, INFO_CODE_SIZE);
    for (uint32_t left = u32_at(info, INFO_FUNCTION_COUNT); left; left--) {
        struct bpf_function function = {.program_id = u32_at(info, INFO_ID)};
        function.address = cursor_u64(&addresses);
        function.size = cursor_u32(&sizes);
        if (addresses.failed || sizes.failed)
            return;
        function.code = has_code ? cursor_bytes(&code, function.size) : NULL;
        /* Only the first function bears the program's name. */
        function.name =
            function_name(&recording->store->arena, &tags, cursor_bytes(&name, NAME_SIZE));
        cursor_fail(&name);
        vec_push(&recording->features.bpf_functions, function);
    }
}

static struct cursor take_part(struct cursor *in, uint32_t size)
{
    const void *bytes = cursor_bytes(in, size);
    return cursor_over(bytes, bytes ? size : 0, in->swapped);
}

void features_parse_bpf(struct recording *recording, struct cursor *in)
{
    feature_each (in) {
        uint32_t info_size = cursor_u32(in), data_size = cursor_u32(in);
        uint64_t arrays = cursor_u64(in);
        struct cursor info = take_part(in, info_size);
        struct cursor data = take_part(in, data_size);
        if (arrays & HAS_ADDRESSES && arrays & HAS_SIZES)
            add_functions(recording, info, data, arrays);
    }
}
