#include "print/export/frame_source.h"

struct source_line frame_own_line(const struct frame *frame)
{
    if (!frame->object || frame->inferred == INFERRED_FUNCTION)
        return (struct source_line){0};
    struct inline_frame chain[MAX_INLINE_DEPTH];
    size_t count = object_inlines_at(frame->object, frame_lookup_offset(frame), chain);
    return frame->inline_depth < count ? chain[count - frame->inline_depth - 1].call_site
                                       : object_line_at(frame->object, frame_lookup_offset(frame));
}

struct definition frame_definition(const struct frame *frame)
{
    uint32_t origin = NO_ID;
    if (frame->inline_depth) {
        struct inline_frame chain[MAX_INLINE_DEPTH];
        size_t count = object_inline_names_at(frame->object, frame_lookup_offset(frame), chain);
        if (frame->inline_depth <= count)
            origin = chain[count - frame->inline_depth].origin;
    } else if (frame->object) {
        origin = object_origin_at(frame->object, frame_lookup_offset(frame));
    }
    return origin == NO_ID ? (struct definition){0} : object_definition(frame->object, origin);
}

/* Takes ` (FILE)` off the end of what follows START. */
static bool take_file(struct text *label, size_t start, const char *file)
{
    size_t length = strlen(file);
    if (label->length - start < length + strlen(" ()"))
        return false;
    const char *close = label->bytes + label->length - 1;
    if (*close != ')' || memcmp(close - length, file, length) ||
        memcmp(close - length - 2, " (", 2))
        return false;
    label->length -= length + strlen(" ()");
    return true;
}

void frame_label(const struct profile *profile, const struct frame *frame, struct source_line line,
                 struct text *out)
{
    size_t start = out->length;
    function_label(profile_function(profile, frame->function), out);
    if (!line.file || !line.line)
        return;
    /* Namesakes, and imports with lines, have their file in the label already. */
    const char *file = take_file(out, start, line.file) || profile->options.full_source_path
                           ? line.file
                           : basename(line.file);
    take_file(out, start, file);
    text_printf(out, " (%s:%u)", file, line.line);
}
