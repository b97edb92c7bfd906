#include "symbols/elf/build_id.h"

#include "base/cursor.h"
#include "base/file.h"

#include <elf.h>
#include <stdlib.h>
#include <sys/param.h>

struct build_id build_id_from(const void *bytes, size_t size)
{
    static const uint8_t zeros[BUILD_ID_MAX];
    struct build_id id = {0};
    size = MIN(size, BUILD_ID_MAX);
    if (size && memcmp(bytes, zeros, size)) {
        memcpy(id.bytes, bytes, size);
        id.size = size;
    }
    return id;
}

struct build_id build_id_in_notes(const void *bytes, size_t size, bool swapped)
{
    struct cursor notes = cursor_over(bytes, size, swapped);
    while (cursor_left(&notes)) {
        uint64_t name_size = cursor_u32(&notes);
        uint64_t value_size = cursor_u32(&notes);
        uint32_t type = cursor_u32(&notes);
        const char *name = cursor_bytes(&notes, roundup(name_size, 4));
        const void *value = cursor_bytes(&notes, value_size);
        if (!notes.failed && type == NT_GNU_BUILD_ID && name_size == 4 && !memcmp(name, "GNU", 4))
            return build_id_from(value, value_size);
        cursor_bytes(&notes, -value_size % 4);
    }
    return (struct build_id){0};
}

struct build_id running_kernel_build_id(void)
{
    enum { LARGEST_NOTES = 1 << 20 };
    struct error error;
    size_t size = 0;
    char *notes = file_read_whole("/sys/kernel/notes", LARGEST_NOTES, &size, &error);
    struct build_id id = build_id_in_notes(notes, size, false);
    free(notes);
    return id;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
    return !memcmp(a->bytes, b->bytes, BUILD_ID_MAX);
}

const char *build_id_format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE])
{
    char *at = text;
    for (size_t i = 0; i < MIN(id->size, BUILD_ID_MAX); i++) {
        *at++ = "0123456789abcdef"[id->bytes[i] >> 4];
        *at++ = "0123456789abcdef"[id->bytes[i] & 15];
    }
    *at = '\0';
    return text;
}

struct build_id build_id_parse(const char *text)
{
    uint8_t bytes[BUILD_ID_MAX] = {0};
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    size_t size = text[digits] || digits % 2 ? 0 : MIN(digits / 2, BUILD_ID_MAX);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], 0}, NULL, 16);
    return build_id_from(bytes, size);
}
