#include "ui/abbreviate.h"

#include "base/escape.h"
#include "base/memory.h"

#include <stdbool.h>
#include <sys/param.h>

enum { DEEPEST_KEPT = 3 };

static size_t width_of(const struct text *text)
{
    return escaped_width(text->bytes, text->length);
}

/* The length of an operator's name at AT, whose angle brackets are not a template's. */
static size_t operator_length(const char *at)
{
    static const char *const names[] = {"operator<=>", "operator<<", "operator>>",
                                        "operator<",   "operator>",  "->"};
    for (size_t i = 0; (*at == 'o' || *at == '-') && i < ARRAY_SIZE(names); i++)
        if (!strncmp(at, names[i], strlen(names[i])))
            return strlen(names[i]);
    return 0;
}

/* Copies NAME without what lies deeper than KEPT brackets. False if they do not balance. */
static bool drop_arguments(struct text *out, const char *name, int kept)
{
    /* Rust's <Type as Trait>::method starts with the part that matters. */
    bool in_qualifier = *name == '<';
    int depth = 0;
    text_clear(out);
    for (const char *at = name; *at;) {
        size_t length = operator_length(at);
        bool opens = !length && *at == '<';
        depth -= !length && *at == '>' && depth > 0;
        length += !length;
        if (depth <= kept + in_qualifier)
            text_append_bytes(out, at, length);
        if (opens && depth++ == kept + in_qualifier)
            text_append(out, "…");
        in_qualifier &= depth > 0;
        at += length;
    }
    return depth == 0;
}

static void append_without_middle(struct text *text, const struct text *name, size_t width)
{
    size_t head = width < 8 ? width - 1 : (width - 1) * 2 / 5;
    size_t tail = width - 1 - head;
    size_t dropped = width_of(name) - tail;
    size_t from = escaped_prefix(name->bytes, name->length, dropped);
    if (escaped_width(name->bytes, from) < dropped) /* a wide character lies across the cut */
        from = escaped_prefix(name->bytes, name->length, dropped + 1);
    text_append_bytes(text, name->bytes, escaped_prefix(name->bytes, name->length, head));
    text_append(text, "…");
    text_append_bytes(text, name->bytes + from, name->length - from);
}

/* Takes each "<…>" out of NAME. Returns where the first was, or SIZE_MAX. */
static size_t drop_brackets(struct text *name)
{
    static const char brackets[] = "<…>";
    const char *bytes = text_string(name);
    size_t first = SIZE_MAX;
    size_t kept = 0;
    for (size_t at = 0; at < name->length;) {
        if (strncmp(bytes + at, brackets, strlen(brackets))) {
            name->bytes[kept++] = bytes[at++];
        } else {
            first = MIN(first, kept);
            at += strlen(brackets);
        }
    }
    name->length = kept;
    return first;
}

/* NAME is wider than WIDTH even without its arguments. It gets one ellipsis in all. */
static void append_cut(struct text *text, struct text *name, size_t width)
{
    size_t gap = drop_brackets(name);
    if (width_of(name) >= width) {
        append_without_middle(text, name, width);
        return;
    }
    text_append_bytes(text, name->bytes, gap);
    text_append(text, "…");
    text_append_bytes(text, name->bytes + gap, name->length - gap);
}

void text_append_abbreviated(struct text *text, const char *raw, size_t width)
{
    struct text whole = {0};
    struct text shorter = {0};
    struct text *name = &whole;
    text_append_escaped(&whole, raw);
    if (strchr(raw, '<'))
        for (int kept = DEEPEST_KEPT; kept >= 0 && width_of(name) > width; kept--)
            name = drop_arguments(&shorter, text_string(&whole), kept) ? &shorter : &whole;
    if (width_of(name) <= width)
        text_append_bytes(text, name->bytes, name->length);
    else if (width)
        append_cut(text, name, width);
    text_deinit(&shorter);
    text_deinit(&whole);
}
