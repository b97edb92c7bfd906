#include "perfdata/tracing_data.h"

#include <ctype.h>

static uint64_t id_in(const char *text, size_t size)
{
    static const char label[] = "\nID: ";
    const char *at = memmem(text, size, label, strlen(label));
    if (!at)
        return UINT64_MAX;
    uint64_t id = 0;
    for (at += strlen(label); at < text + size && isdigit((unsigned char)*at); at++)
        id = 10 * id + (*at - '0');
    return id;
}

static void read_formats(struct tracing_data *data, struct cursor *cursor, const char *system)
{
    for (uint32_t left = cursor_u32(cursor); left && !cursor->failed; left--) {
        uint64_t size = cursor_u64(cursor);
        const char *text = cursor_bytes(cursor, size);
        if (cursor->failed || !size)
            continue;
        struct format_file file = {system, text, size, id_in(text, size)};
        if (intern_u64(&data->ids, file.id) == data->formats.count)
            vec_push(&data->formats, file);
    }
}

bool tracing_data_init(struct tracing_data *data, const struct recording *recording,
                       struct error *error)
{
    static const char magic[] = "\x17\x08\x44tracing";
    *data = (struct tracing_data){0};
    struct cursor cursor = recording_feature(recording, FEATURE_TRACING_DATA);
    const char *start = cursor_bytes(&cursor, strlen(magic));
    if (!start || memcmp(start, magic, strlen(magic)))
        return error_set(error, "it holds no tracepoint formats");
    cursor_string(&cursor); /* the version */
    data->big_endian = cursor_u8(&cursor);
    data->long_size = cursor_u8(&cursor) == 4 ? 4 : 8;
    cursor.swapped = data->big_endian != HOST_BIG_ENDIAN;
    cursor_u32(&cursor); /* the page size */
    for (int ring_buffer_layouts = 2; ring_buffer_layouts; ring_buffer_layouts--) {
        cursor_string(&cursor);
        cursor_bytes(&cursor, cursor_u64(&cursor));
    }
    read_formats(data, &cursor, "ftrace");
    for (uint32_t left = cursor_u32(&cursor); left && !cursor.failed; left--)
        read_formats(data, &cursor, cursor_string(&cursor));
    cursor_bytes(&cursor, cursor_u32(&cursor)); /* kallsyms, which perf leaves empty */
    uint32_t size = cursor_u32(&cursor);
    data->strings = cursor_bytes(&cursor, size);
    if (cursor.failed)
        return error_set(error, "its tracepoint formats are cut short at their byte %zu",
                         cursor_position(&cursor));
    data->strings_size = size;
    return true;
}

void tracing_data_deinit(struct tracing_data *data)
{
    vec_deinit(&data->formats);
    intern_deinit(&data->ids);
}
