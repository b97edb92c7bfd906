/* The text of an address: its number, symbol, object and line. Millions of lines name the same few
 * thousand addresses, so each text is made once and then copied. Zeroed is empty. */
#pragma once

#include "model/machine/place.h"
#include "model/machine/raw_stack.h"
#include "script/fields/fields.h"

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
    ONE_LEVEL = 1 << 14, /* only one of the functions at the address */
    MARK_INFERRED = 1 << 15,
    SHOW_KERNEL_PATH = 1 << 16,
    FIND_MODE_SHIFT = 17, /* the cpumode lies above the flags */
    LEVEL_SHIFT = 24,     /* and above that, which function ONE_LEVEL means */
};

struct frame_key {
    uint64_t address;
    int32_t pid; /* 0 for the kernel */
    uint32_t style;
};

struct frame_text {
    const struct space *user, *kernel; /* in which it was last found to hold */
    struct object *object;
    const struct object *mapped; /* under whose path */
    uint64_t offset;
    uint32_t start, length;
    bool is_named, may_be_folded;
    bool is_timed; /* the code at the address depends on the time, as a JIT's may */
};

struct frame_texts {
    struct intern_table keys;
    VEC(struct frame_text) list;
    struct text text;
    struct frame_text called; /* the last one that its caller named */
    uint32_t generation;      /* rises whenever all texts are forgotten */
};

/* STYLE, as it applies to one frame of a stack. */
static inline unsigned frame_style_for(struct stack_entry entry, unsigned style)
{
    style |= (entry.is_return ? FIND_RETURN : 0) | (entry.inferred ? MARK_INFERRED : 0);
    return entry.inferred == INFERRED_FUNCTION ? style & ~(SHOW_INLINES | SHOW_LINE) : style;
}

/* The styles that the fields ask for, without SHOW_NUMBER. */
unsigned frame_style_of(field_set fields, bool full_source_path);
/* With ONE_LEVEL, NAME stands in for the function's; but in folded code, the same key must bring
 * the same name. */
const struct frame_text *frame_texts_make(struct frame_texts *texts, const struct full_sample *full,
                                          const struct frame_key *key, const char *name);
/* FRAME, which is the text of PLACE, as a caller has named that place. Valid until the next call.
 */
const struct frame_text *frame_texts_rename(struct frame_texts *texts,
                                            const struct frame_text *frame,
                                            const struct place *place, unsigned style);
void frame_texts_deinit(struct frame_texts *texts);

/* Valid until the next call. */
static inline const struct frame_text *frame_texts_find_as(struct frame_texts *texts,
                                                           const struct full_sample *full,
                                                           uint8_t cpumode, uint64_t address,
                                                           unsigned style, const char *name)
{
    bool in_kernel = cpumode == CPUMODE_KERNEL && !(style & FIND_ANYWHERE);
    struct frame_key key = {address, in_kernel ? 0 : full->thread.pid,
                            style | (unsigned)cpumode << FIND_MODE_SHIFT};
    uint32_t id = intern_find(&texts->keys, &key, sizeof key);
    const struct frame_text *found = id == NO_ID ? NULL : &texts->list.items[id];
    if (found && (in_kernel || found->user == full->thread.user) &&
        found->kernel == full->thread.kernel && !found->is_timed && !(name && found->may_be_folded))
        return found;
    return frame_texts_make(texts, full, &key, name);
}

static inline const struct frame_text *frame_texts_find(struct frame_texts *texts,
                                                        const struct full_sample *full,
                                                        uint8_t cpumode, uint64_t address,
                                                        unsigned style)
{
    return frame_texts_find_as(texts, full, cpumode, address, style, NULL);
}

static inline void frame_text_append(const struct frame_texts *texts,
                                     const struct frame_text *frame, struct text *out)
{
    if (frame->length)
        text_append_bytes(out, texts->text.bytes + frame->start, frame->length);
}
