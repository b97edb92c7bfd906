#include "script/frame_text.h"

#include "base/escape.h"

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

static void append_object(const struct place *place, unsigned style, struct text *out)
{
    text_append_char(out, '(');
    size_t start = out->length;
    place_append_object(place, style & SHOW_OBJECT_OFFSET, out);
    if (style & PADDED_OBJECT)
        text_repeat(out, ' ',
                    PADDED_OBJECT_WIDTH -
                        (long)escaped_width(out->bytes + start, out->length - start));
    text_append_char(out, ')');
}

/* INLINED is NULL for the real function. */
static void append_function(const struct place *place, const char *inlined, struct source_line line,
                            unsigned style, struct text *out)
{
    if (style & AS_STACK_LINE)
        text_append_char(out, '\t');
    if (style & SHOW_NUMBER)
        text_append_hex(out, place->at.address, ADDRESS_WIDTH, ' ');
    if (style & SHOW_NUMBER && style & SHOW_SYMBOL)
        text_append_char(out, ' ');
    if (style & SHOW_SYMBOL) {
        text_append_escaped(out, inlined ?: place_symbol_name(place) ?: "[unknown]");
        if (style & SHOW_SYMBOL_OFFSET)
            place_append_symbol_offset(place, out);
    }
    if (style & SHOW_OBJECT && !inlined) {
        text_append_char(out, ' ');
        append_object(place, style, out);
    }
    if (style & SHOW_LINE && place->at.object) {
        text_append(out, "\n  ");
        place_append_line(place, line, style & SHOW_FULL_PATH, out);
    }
    if (inlined)
        text_append(out, " (inlined)");
    if (style & AS_STACK_LINE)
        text_append_char(out, '\n');
}

static void append_place(const struct place *place, unsigned style, struct text *out)
{
    if (style & AS_CALLER_OBJECT) {
        append_object(place, style, out);
        return;
    }
    if (style & AS_CALLEE) {
        if (place->symbol || place->at.address)
            append_function(place, NULL, (struct source_line){0},
                            place->symbol ? SHOW_SYMBOL : SHOW_NUMBER, out);
        return;
    }
    struct source_line line = style & SHOW_LINE ? place_line(place) : (struct source_line){0};
    struct inline_frame inlines[MAX_INLINE_DEPTH];
    size_t count = style & SHOW_INLINES ? place_inlines(place, inlines) : 0;
    for (size_t i = 0; i < count; i++) {
        append_function(place, inlines[i].name, line, style, out);
        line = inlines[i].call_site;
    }
    append_function(place, NULL, line, style, out);
}

void frame_texts_begin(struct frame_texts *texts, const struct full_sample *full)
{
    if (texts->kernel != full->thread.kernel || texts->text.length > MAX_KEPT_BYTES ||
        texts->keys.count > MAX_KEPT) {
        frame_texts_deinit(texts);
        texts->kernel = full->thread.kernel;
    }
}

void frame_texts_make(struct frame_texts *texts, const struct full_sample *full,
                      const struct frame_key *key, struct text *out)
{
    struct place place =
        key->style & FIND_ANYWHERE
            ? place_anywhere(full, key->address)
            : place_at(full, key->style >> FIND_MODE_SHIFT, key->address, key->style & FIND_RETURN);
    size_t start = out->length;
    append_place(&place, key->style, out);
    size_t length = out->length - start;
    if (!length || texts->text.length > MAX_KEPT_BYTES ||
        (place.at.object && object_has_timed_code(place.at.object)))
        return;
    intern(&texts->keys, key, sizeof *key);
    vec_push(&texts->spans, (struct frame_span){texts->text.length, length});
    text_append_bytes(&texts->text, out->bytes + start, length);
}

void frame_texts_deinit(struct frame_texts *texts)
{
    intern_deinit(&texts->keys);
    vec_deinit(&texts->spans);
    text_deinit(&texts->text);
    *texts = (struct frame_texts){0};
}
