/* The text of an address: its number, symbol, object and line. Millions of lines name the same few
 * thousand addresses, so each text is made once and then copied. Zeroed is empty. */
#pragma once

#include "script/fields.h"
#include "script/place.h"

/* What is shown of an address, and how it is looked up. */
enum frame_style {
    SHOW_NUMBER = 1 << 0,
    SHOW_SYMBOL = 1 << 1,
    SHOW_SYMBOL_OFFSET = 1 << 2,
    SHOW_OBJECT = 1 << 3,
    SHOW_OBJECT_OFFSET = 1 << 4,
    SHOW_LINE = 1 << 5,
    SHOW_FULL_PATH = 1 << 6,
    SHOW_INLINES = 1 << 7,
    AS_STACK_LINE = 1 << 8,
    AS_CALLEE = 1 << 9,         /* only the symbol, or else the number */
    AS_CALLER_OBJECT = 1 << 10, /* only the object */
    PADDED_OBJECT = 1 << 11,
    FIND_ANYWHERE = 1 << 12,
    FIND_RETURN = 1 << 13,
    FIND_MODE_SHIFT = 16, /* the cpumode lies above the flags */
};

struct frame_key {
    const struct space *space;
    uint64_t address, style;
};

struct frame_span {
    uint32_t start, length;
};

struct frame_texts {
    struct intern_table keys;
    VEC(struct frame_span) spans;
    struct text text;
    const struct space *kernel; /* that the texts hold for */
};

/* The styles that the fields ask for, without SHOW_NUMBER. */
unsigned frame_style_of(field_set fields, bool full_source_path);
/* Call it before the addresses of each sample. */
void frame_texts_begin(struct frame_texts *texts, const struct full_sample *full);
void frame_texts_make(struct frame_texts *texts, const struct full_sample *full,
                      const struct frame_key *key, struct text *out);
void frame_texts_deinit(struct frame_texts *texts);

static inline void frame_texts_append(struct frame_texts *texts, const struct full_sample *full,
                                      uint8_t cpumode, uint64_t address, unsigned style,
                                      struct text *out)
{
    bool in_kernel = cpumode == CPUMODE_KERNEL && !(style & FIND_ANYWHERE);
    struct frame_key key = {in_kernel ? NULL : full->thread.user, address,
                            style | (unsigned)cpumode << FIND_MODE_SHIFT};
    uint32_t id = intern_find(&texts->keys, &key, sizeof key);
    if (id == NO_ID)
        frame_texts_make(texts, full, &key, out);
    else
        text_append_bytes(out, texts->text.bytes + texts->spans.items[id].start,
                          texts->spans.items[id].length);
}
