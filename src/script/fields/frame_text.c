#include "script/fields/frame_text.h"

#include "base/escape.h"
#include "script/fields/format.h"

enum {
    ADDRESS_WIDTH = 16,
    PADDED_OBJECT_WIDTH = 50,
    MAX_KEPT_BYTES = 16 << 20,
    MAX_KEPT = 1 << 18
};

unsigned frame_style_of(field_set fields, bool full_source_path)
{
    return (fields & FIELD(SYM) ? SHOW_SYMBOL : 0) |
           (fields & FIELD(SYMOFF) ? SHOW_SYMBOL_OFFSET : 0) |
           (fields & FIELD(DSO) ? SHOW_OBJECT : 0) |
           (fields & FIELD(DSOFF) ? SHOW_OBJECT_OFFSET : 0) |
           (fields & FIELD(SRCLINE) ? SHOW_LINE : 0) | (full_source_path ? SHOW_FULL_PATH : 0);
}

/* The module or the vmlinux that names OBJECT's code; NULL for any other. */
static const char *kernel_file(struct object *object)
{
    if (!object || !object_in_kernel(object))
        return NULL;
    if (object_kind(object) != OBJECT_KERNEL)
        return object_long_name(object);
    const char *path = object_status(object)->path;
    return path && object_status(object)->state == OBJECT_FINE && !strstr(path, "kallsyms") ? path
                                                                                            : NULL;
}

static void append_object(const struct place *place, unsigned style, struct text *out)
{
    text_append_char(out, '(');
    size_t start = out->length;
    const char *path = style & SHOW_KERNEL_PATH ? kernel_file(place->at.object) : NULL;
    if (path)
        text_append_escaped(out, path);
    else
        place_append_object(place, style & SHOW_OBJECT_OFFSET, out);
    if (style & PADDED_OBJECT)
        pad_since(out, start, PADDED_OBJECT_WIDTH);
    text_append_char(out, ')');
}

static void append_function(const struct place *place, const char *name, bool inlined,
                            struct source_line line, unsigned style, struct text *out)
{
    const char *mark = inlined ? " (inlined)" : style & MARK_INFERRED ? " (inferred)" : NULL;
    if (style & AS_STACK_LINE)
        text_append_char(out, '\t');
    if (style & SHOW_NUMBER)
        text_append_hex(out, place->at.address, ADDRESS_WIDTH, ' ');
    if (style & SHOW_NUMBER && style & SHOW_SYMBOL)
        text_append_char(out, ' ');
    if (style & SHOW_SYMBOL) {
        text_append_escaped(out, name ?: "[unknown]");
        if (style & SHOW_SYMBOL_OFFSET)
            place_append_symbol_offset(place, out);
    }
    if (style & SHOW_OBJECT && !mark) {
        text_append_char(out, ' ');
        append_object(place, style, out);
    }
    if (style & SHOW_LINE && place->at.object) {
        text_append(out, "\n  ");
        place_append_line(place, line, style & SHOW_FULL_PATH, out);
    }
    if (mark)
        text_append(out, mark);
    if (style & AS_STACK_LINE)
        text_append_char(out, '\n');
}

static void append_place(const struct place *place, unsigned style, const char *name,
                         struct text *out)
{
    if (style & AS_CALLER_OBJECT) {
        append_object(place, style, out);
        return;
    }
    if (style & AS_CALLEE) {
        if (place->symbol || place->at.address)
            append_function(place, place_symbol_name(place), false, (struct source_line){0},
                            place->symbol ? SHOW_SYMBOL : SHOW_NUMBER, out);
        return;
    }
    struct source_line line = style & SHOW_LINE ? place_line(place) : (struct source_line){0};
    struct inline_frame inlines[MAX_INLINE_DEPTH];
    size_t count = style & SHOW_INLINES ? place_inlines(place, inlines) : 0;
    if (style & ONE_LEVEL) {
        size_t level = MIN(style >> LEVEL_SHIFT, count);
        append_function(place, name, level < count, level ? inlines[level - 1].call_site : line,
                        style, out);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        append_function(place, inlines[i].name, true, line, style, out);
        line = inlines[i].call_site;
    }
    append_function(place, place_symbol_name(place), false, line, style, out);
}

const struct frame_text *frame_texts_make(struct frame_texts *texts, const struct full_sample *full,
                                          const struct frame_key *key, const char *name)
{
    if (texts->text.length > MAX_KEPT_BYTES || texts->keys.count > MAX_KEPT)
        frame_texts_deinit(texts);
    uint8_t cpumode = key->style >> FIND_MODE_SHIFT & MISC_CPUMODE_MASK;
    bool is_return = key->style & FIND_RETURN;
    uint64_t time = full->sample->time;
    struct location at = key->style & FIND_ANYWHERE
                             ? thread_locate_anywhere(&full->thread, &cpumode, key->address, time)
                             : thread_locate(&full->thread, cpumode, key->address, is_return, time);
    uint32_t id = intern(&texts->keys, key, sizeof *key);
    bool is_new = id == texts->list.count;
    if (is_new)
        vec_push(&texts->list, (struct frame_text){0});
    /* Most new mappings leave the old addresses as they were. */
    struct frame_text *frame = &texts->list.items[id];
    const struct object *mapped = at.mapping ? at.mapping->object : NULL;
    if (is_new || (name && frame->may_be_folded) || frame->object != at.object ||
        frame->mapped != mapped || frame->offset != at.offset) {
        struct place place = place_named(at, cpumode, is_return);
        size_t start = texts->text.length;
        append_place(&place, key->style, name, &texts->text);
        *frame = (struct frame_text){.object = at.object,
                                     .mapped = mapped,
                                     .offset = at.offset,
                                     .start = start,
                                     .length = texts->text.length - start,
                                     .is_named = place.symbol,
                                     .may_be_folded = place.symbol && place.symbol->may_be_folded,
                                     .is_timed = at.object && object_has_timed_code(at.object)};
    }
    frame->user = full->thread.user;
    frame->kernel = full->thread.kernel;
    return frame;
}

const struct frame_text *frame_texts_rename(struct frame_texts *texts,
                                            const struct frame_text *frame,
                                            const struct place *place, unsigned style)
{
    struct frame_text *called = &texts->called;
    if (called->start + called->length == texts->text.length)
        texts->text.length = called->start;
    *called = *frame;
    called->start = texts->text.length;
    append_place(place, style, NULL, &texts->text);
    called->length = texts->text.length - called->start;
    return called;
}

void frame_texts_deinit(struct frame_texts *texts)
{
    intern_deinit(&texts->keys);
    vec_deinit(&texts->list);
    text_deinit(&texts->text);
    *texts = (struct frame_texts){.generation = texts->generation + 1};
}
