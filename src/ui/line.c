#include "ui/line.h"

#include "base/escape.h"
#include "ui/abbreviate.h"
#include "ui/function_name.h"

#include <math.h>

/* Gives ROLE to the bytes added since START. */
static void close_span(struct line *line, enum role role, size_t start)
{
    if (line->text.length == start)
        return;
    line->width += (int)escaped_width(line->text.bytes + start, line->text.length - start);
    if (line->spans.count && vec_last(&line->spans)->role == role)
        vec_last(&line->spans)->end = line->text.length;
    else
        vec_push(&line->spans, {line->text.length, role});
}

void line_add_bytes(struct line *line, enum role role, const char *raw, size_t length)
{
    size_t start = line->text.length;
    text_append_escaped_bytes(&line->text, raw, length);
    close_span(line, role, start);
}

void line_add(struct line *line, enum role role, const char *raw)
{
    line_add_bytes(line, role, raw, strlen(raw));
}

void line_printf(struct line *line, enum role role, const char *format, ...)
{
    struct text raw = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);
    line_add(line, role, text_string(&raw));
    text_deinit(&raw);
}

void line_append(struct line *line, const struct line *tail)
{
    size_t start = 0;
    vec_each (span, &tail->spans) {
        line_add_bytes(line, span->role, tail->text.bytes + start, span->end - start);
        start = span->end;
    }
}

void line_repeat(struct line *line, enum role role, const char *glyph, int count)
{
    size_t start = line->text.length;
    for (int i = 0; i < count; i++)
        text_append(&line->text, glyph);
    close_span(line, role, start);
}

void line_pad(struct line *line, int width)
{
    line_repeat(line, ROLE_NORMAL, " ", width - line->width);
}

int shown_width(const char *raw)
{
    struct text escaped = {0};
    text_append_escaped(&escaped, raw);
    int width = (int)escaped_width(escaped.bytes, escaped.length);
    text_deinit(&escaped);
    return width;
}

void line_add_right(struct line *line, enum role role, const char *raw, int width)
{
    line_pad(line, line->width + width - shown_width(raw));
    line_add(line, role, raw);
}

void line_add_name(struct line *line, enum role role, const char *raw, int width)
{
    size_t start = line->text.length;
    text_append_abbreviated(&line->text, raw, (size_t)MAX(width, 0));
    close_span(line, role, start);
}

void line_add_function_name(struct line *line, enum role role, const char *raw, int width)
{
    size_t start = line->text.length;
    text_append_function_name(&line->text, raw, (size_t)MAX(width, 0));
    close_span(line, role, start);
}

void line_add_bar(struct line *line, enum role role, double share, int width)
{
    static const char *const tips[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    if (width <= 0)
        return;
    int end = line->width + width;
    int eighths = share > 0 ? (int)lround(fmin(share, 1) * width * 8) : 0;
    line_repeat(line, role, "█", eighths / 8);
    line_add(line, role, tips[eighths % 8]);
    line_pad(line, end);
}

void line_cut(struct line *line, int width)
{
    if (line->width <= MAX(width, 0))
        return;
    size_t kept = width > 1 ? escaped_prefix(line->text.bytes, line->text.length, width - 1) : 0;
    while (line->spans.count > 1 && vec_last(&line->spans)[-1].end >= kept)
        line->spans.count--;
    vec_last(&line->spans)->end = line->text.length = kept;
    line->width = (int)escaped_width(line->text.bytes, kept);
    size_t dots = strlen("…");
    if (width > 0 && (kept < dots || memcmp(line->text.bytes + kept - dots, "…", dots)))
        line_add(line, vec_last(&line->spans)->role, "…");
}

void line_print(const struct line *line, FILE *stream)
{
    size_t length = line->text.length;
    while (length && line->text.bytes[length - 1] == ' ')
        length--;
    if (length)
        fwrite(line->text.bytes, 1, length, stream);
    fputc('\n', stream);
}

void line_clear(struct line *line)
{
    text_clear(&line->text);
    line->spans.count = 0;
    line->width = 0;
}

void line_deinit(struct line *line)
{
    text_deinit(&line->text);
    vec_deinit(&line->spans);
    line->width = 0;
}
