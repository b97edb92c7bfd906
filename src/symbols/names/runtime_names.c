#include "symbols/names/runtime_names.h"

#include <stdlib.h>

static bool is_between(char c, char low, char high)
{
    return c >= low && c <= high;
}

/* An operator's characters are written as $2b, or from OCaml 5.3 on some systems as $$2b. A name
 * never begins with a digit, so any other $ parts a module from its member. */
static bool is_escaped_character(const char *digits)
{
    return is_between(digits[0], '2', '7') &&
           (is_between(digits[1], '0', '9') || is_between(digits[1], 'a', 'f'));
}

bool demangle_ocaml(const char *name, struct text *out)
{
    if (strncmp(name, "caml", 4) || !is_between(name[4], 'A', 'Z'))
        return false;
    for (const char *at = name + 4; *at;) {
        size_t marks = *at == '$' ? 1 + (at[1] == '$') : 0;
        if (marks && is_escaped_character(at + marks)) {
            text_append_char(out, (char)strtol((char[]){at[marks], at[marks + 1], 0}, NULL, 16));
            at += marks + 2;
        } else if (marks || (at[0] == '_' && at[1] == '_')) {
            text_append_char(out, '.');
            at += marks ? 1 : 2;
        } else {
            text_append_char(out, *at++);
        }
    }
    return true;
}

/* Each of these returns what follows the part that it has read, or NULL. */
static const char *append_class(const char *at, struct text *out)
{
    size_t length = strcspn(at, ";() ");
    if (!length || at[length] != ';')
        return NULL;
    for (size_t i = 0; i < length; i++)
        text_append_char(out, at[i] == '/' ? '.' : at[i]);
    return at + length + 1;
}

static const char *append_type(const char *at, struct text *out)
{
    static const char letters[] = "BCDFIJSVZ";
    static const char *const types[] = {"byte", "char",  "double", "float",  "int",
                                        "long", "short", "void",   "boolean"};
    size_t dimensions = strspn(at, "[");
    at += dimensions;
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (letter)
        text_append(out, types[letter - letters]);
    at = letter ? at + 1 : *at == 'L' ? append_class(at + 1, out) : NULL;
    while (dimensions--)
        text_append(out, "[]");
    return at;
}

bool demangle_jvm(const char *name, struct text *out)
{
    const char *method = *name == 'L' ? append_class(name + 1, out) : NULL;
    const char *at = method ? strchr(method, '(') : NULL;
    if (!at || at == method)
        return false;
    text_append_char(out, '.');
    method += strspn(method, ":."); /* some agents put a separator of their own */
    text_append_bytes(out, method, ++at - method);
    while (at && *at != ')')
        if ((at = append_type(at, out)) && *at != ')')
            text_append(out, ", ");
    if (!at)
        return false;
    text_append_char(out, ')');
    size_t without_result = out->length;
    if (!(at = append_type(at + 1, out)))
        return false;
    out->length = without_result;
    text_append(out, at);
    return true;
}
