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

/* BYTES are wider than WIDTH, of which up to MOST_HEAD cells go to their start. */
static void append_without_middle(struct text *text, const char *bytes, size_t width,
                                  size_t most_head)
{
    const size_t mark = strlen(ellipsis), length = strlen(bytes);
    size_t head = MIN(most_head, width < 8 ? width - 1 : (width - 1) * 2 / 5);
    size_t tail = width - 1 - head;
    size_t dropped = escaped_width(bytes, length) - tail;
    size_t to = escaped_prefix(bytes, length, head);
    size_t from = escaped_prefix(bytes, length, dropped);
    if (escaped_width(bytes, from) < dropped) /* a wide character lies across the cut */
        from = escaped_prefix(bytes, length, dropped + 1);
    to -= to >= mark && !strncmp(bytes + to - mark, ellipsis, mark) ? mark : 0;
    from += strncmp(bytes + from, ellipsis, mark) ? 0 : mark;
    text_append_bytes(text, bytes, to);
    text_append(text, ellipsis);
    text_append_bytes(text, bytes + from, length - from);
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

/* Where the list of parameters or the note that ends NAME opens, or NULL. */
static const char *last_list(const char *name)
{
    const char *at = strrchr(name, ')');
    if (!at || strstr(at, "::"))
        return NULL;
    for (size_t depth = 0; at > name; at--) {
        depth += *at == ')';
        if (*at == '(' && !--depth)
            return at;
    }
    return NULL;
}

/* Leaves each parameter's type only its last name. */
static void drop_parameter_scopes(struct text *name)
{
    const char *list = last_list(text_string(name));
    if (!list)
        return;
    struct text shorter = {0};
    text_append_bytes(&shorter, name->bytes, (size_t)(list - name->bytes));
    for (const char *at = list; *at;) {
        size_t length = strcspn(at, "(), ") ?: 1;
        const char *colon = memrchr(at, ':', length);
        const char *kept = colon && colon > at && colon[-1] == ':' ? colon + 1 : at;
        text_append(&shorter, kept > at ? ellipsis : "");
        text_append_bytes(&shorter, kept, (size_t)(at + length - kept));
        at += length;
    }
    text_deinit(name);
    *name = shorter;
}

/* Parameters would push the function's own name out of the end that is kept, so its scope goes
 * first. */
static void append_cut(struct text *text, const char *name, size_t width)
{
    enum { NARROWEST = 12 };
    const char *list = width >= NARROWEST ? last_list(name) : NULL;
    const char *colon = list ? memrchr(name, ':', (size_t)(list - name)) : NULL;
    size_t own = colon ? escaped_width(colon + 1, strlen(colon + 1)) : 0;
    if (own < width) {
        append_without_middle(text, name, width, width - 1 - own);
        return;
    }
    text_append(text, ellipsis);
    append_without_middle(text, colon + 1, width - 1, width);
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
    if (width_of(name) > width)
        drop_parameter_scopes(name);
    if (width_of(name) <= width)
        text_append_bytes(text, name->bytes, name->length);
    else if (width)
        append_cut(text, text_string(name), width);
    text_deinit(&shorter);
    text_deinit(&whole);
}
