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

/* The length of a word in brackets that is a name itself, as in `py::<module>` or `Foo.<init>`. */
static size_t bracketed_name_length(const char *name, const char *at)
{
    if (*at != '<' || (at > name && !strchr(":./ ", at[-1])))
        return 0;
    size_t letters = strspn(at + 1, "abcdefghijklmnopqrstuvwxyz");
    return at[letters + 1] == '>' ? letters + 2 : 0;
}

/* Copies NAME without what lies deeper than KEPT brackets. False if they do not balance. */
static bool drop_arguments(struct text *out, const char *name, int kept)
{
    /* Rust's <Type as Trait>::method starts with the part that matters. */
    bool in_qualifier = *name == '<';
    int depth = 0;
    text_clear(out);
    for (const char *at = name; *at;) {
        size_t length = operator_length(at) ?: bracketed_name_length(name, at);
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

static const char ellipsis[] = "…";

static void append_without_middle(struct text *text, struct text *name, size_t width)
{
    const size_t mark = strlen(ellipsis);
    const char *bytes = text_string(name);
    size_t head = width < 8 ? width - 1 : (width - 1) * 2 / 5;
    size_t tail = width - 1 - head;
    size_t dropped = width_of(name) - tail;
    size_t to = escaped_prefix(bytes, name->length, head);
    size_t from = escaped_prefix(bytes, name->length, dropped);
    if (escaped_width(bytes, from) < dropped) /* a wide character lies across the cut */
        from = escaped_prefix(bytes, name->length, dropped + 1);
    to -= to >= mark && !strncmp(bytes + to - mark, ellipsis, mark) ? mark : 0;
    from += strncmp(bytes + from, ellipsis, mark) ? 0 : mark;
    text_append_bytes(text, bytes, to);
    text_append(text, ellipsis);
    text_append_bytes(text, bytes + from, name->length - from);
}

/* Makes each "<…>" in NAME a bare ellipsis. */
static void drop_brackets(struct text *name)
{
    static const char brackets[] = "<…>";
    const char *bytes = text_string(name);
    size_t kept = 0;
    for (size_t at = 0; at < name->length;) {
        if (strncmp(bytes + at, brackets, strlen(brackets))) {
            name->bytes[kept++] = bytes[at++];
        } else {
            memcpy(name->bytes + kept, ellipsis, sizeof ellipsis - 1);
            kept += strlen(ellipsis);
            at += strlen(brackets);
        }
    }
    name->length = kept;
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
    if (width_of(name) > width)
        drop_brackets(name);
    if (width_of(name) <= width)
        text_append_bytes(text, name->bytes, name->length);
    else if (width)
        append_without_middle(text, name, width);
    text_deinit(&shorter);
    text_deinit(&whole);
}
