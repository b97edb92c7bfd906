#include "ui/function_name.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/vec.h"
#include "ui/abbreviate.h"

#include <ctype.h>
#include <stdbool.h>
#include <sys/param.h>

/* A namespace, class or function in a qualified name. */
struct part {
    size_t separator, start; /* offsets */
    size_t cells_before;     /* the least that the name takes up to the separator */
};

struct parts {
    VEC(struct part) list;
    size_t cells;
};

/* Closures and the compiler's copies are known by the function that they belong to. */
static bool is_anonymous(const char *part)
{
    static const char *const copies[] = {"constprop", "isra", "part", "cold",   "lto_priv",
                                         "llvm",      "abi0", "func", "gowrap", "deferwrap"};
    for (size_t i = 0; part[-1] == '.' && i < ARRAY_SIZE(copies); i++)
        if (starts_with(part, copies[i]) && !isalpha((unsigned char)part[strlen(copies[i])]))
            return true;
    return isdigit((unsigned char)*part) || *part == '{' || starts_with(part, "operator()");
}

/* Whether a file or a remark starts here, as in `dedupe  app.js:2`. */
static bool ends_name(const char *at)
{
    return (*at == ' ' && at[1] && strchr(" ([/", at[1])) || starts_with(at, ":/");
}

static struct parts split(const char *name)
{
    struct parts parts = {0};
    vec_push(&parts.list, {0, 0, 0});
    int angles = 0, rounds = 0;
    int shown_angles = *name == '<'; /* Rust's <Type as Trait> keeps its outer level */
    bool has_ended = false;
    for (const char *at = name; *at;) {
        size_t length = 1;
        bool is_shown = angles <= shown_angles;
        if (starts_with(at, "operator") || starts_with(at, "->")) {
            length = *at == '-' ? 2 : strlen("operator") + strspn(at + strlen("operator"), "<>=-");
        } else if (*at == '<' || *at == '>') {
            angles = MAX(angles + (*at == '<' ? 1 : -1), 0);
            shown_angles &= angles > 0;
        } else if (!angles && !rounds && ends_name(at)) {
            has_ended = true;
        } else if (strchr("([{)]}", *at)) {
            rounds = MAX(rounds + (strchr("([{", *at) ? 1 : -1), 0);
        } else if (!angles && !rounds && !has_ended && at > name &&
                   (*at == '.' || *at == '/' || starts_with(at, "::"))) {
            length = *at == ':' ? 2 : 1;
            if (at[length] && !is_anonymous(at + length))
                vec_push(&parts.list, {at - name, at - name + length, parts.cells});
        } else {
            while ((at[length] & 0xc0) == 0x80)
                length++;
        }
        parts.cells += is_shown ? escaped_width(at, length) : 0;
        at += length;
    }
    return parts;
}

static void append_start(struct text *text, const char *name, size_t length, size_t width)
{
    char *start = xstrndup(name, length);
    text_append_abbreviated(text, start, width);
    free(start);
}

/* OWN is too wide together with its parameters, file or suffix. */
static void append_own_name(struct text *text, const char *own, size_t width)
{
    size_t length = strcspn(own, "<([ .:");
    size_t cells = escaped_width(own, length);
    if (!length || cells >= width) {
        append_start(text, own, cells > width ? length : strlen(own), width);
        return;
    }
    append_start(text, own, length, cells);
    const char *closure = strstr(own + length, "::{");
    bool has_gap = closure && closure > own + length && width > cells + 1;
    text_append(text, has_gap ? "…" : "");
    text_append_abbreviated(text, has_gap ? closure : own + length, width - cells - has_gap);
}

static void append_shortened(struct text *text, const char *name, const struct parts *parts,
                             size_t width)
{
    const struct part *own = vec_last(&parts->list);
    for (const struct part *part = parts->list.items + 1; part < own; part++) {
        if (parts->cells - part->cells_before < width) {
            text_append(text, "…");
            text_append_abbreviated(text, name + part->separator, width - 1);
            return;
        }
    }
    size_t cells = parts->cells - own->cells_before;
    if (own->start && cells < width) {
        append_start(text, name, own->separator, width - cells);
        text_append_abbreviated(text, name + own->separator, cells);
        return;
    }
    bool marks_scope = own->start && strcspn(name + own->start, "<([ .:") < width;
    text_append(text, marks_scope ? "…" : "");
    if (cells - (own->start - own->separator) + marks_scope <= width)
        text_append_abbreviated(text, name + own->start, width - marks_scope);
    else
        append_own_name(text, name + own->start, width - marks_scope);
}

void text_append_function_name(struct text *text, const char *raw, size_t width)
{
    struct parts parts = split(raw);
    if (parts.cells <= width)
        text_append_abbreviated(text, raw, width);
    else
        append_shortened(text, raw, &parts, width);
    vec_deinit(&parts.list);
}
