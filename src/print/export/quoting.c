#include "print/export/quoting.h"

#include "base/vec.h"

/* Appends STRING with PREFIX before each of the SPECIAL characters. */
static void append_prefixing(struct text *out, const char *string, const char *special, char prefix)
{
    for (;;) {
        size_t plain = strcspn(string, special);
        text_append_bytes(out, string, plain);
        if (!string[plain])
            return;
        text_append_char(out, prefix);
        text_append_char(out, string[plain]);
        string += plain + 1;
    }
}

void text_append_json(struct text *out, const char *escaped)
{
    text_append_char(out, '"');
    append_prefixing(out, escaped, "\"\\", '\\');
    text_append_char(out, '"');
}

void text_append_csv(struct text *out, const char *escaped)
{
    const char *quote = strpbrk(escaped, "\",;") ? "\"" : "";
    char first = escaped[strspn(escaped, " ")];
    text_append(out, quote);
    if (first && strchr("=+-@", first))
        text_append_char(out, '\'');
    append_prefixing(out, escaped, "\"", '"');
    text_append(out, quote);
}

void text_append_xml(struct text *out, const char *escaped, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (strchr("<>&\"'", escaped[i]))
            text_printf(out, "&#%d;", escaped[i]);
        else
            text_append_char(out, escaped[i]);
    }
}

void text_append_folded(struct text *out, const char *escaped)
{
    size_t start = out->length;
    text_append(out, escaped);
    for (size_t i = start; i < out->length; i++)
        if (out->bytes[i] == ';')
            out->bytes[i] = ':';
}

void text_append_markdown(struct text *out, const char *escaped)
{
    if (!*escaped)
        return;
    size_t fence = 1;
    for (const char *at = escaped; (at = strchr(at, '`')); at += strspn(at, "`"))
        fence = MAX(fence, strspn(at, "`") + 1);
    text_repeat(out, '`', (long)fence);
    text_repeat(out, ' ', fence > 1);
    for (const char *at = escaped; *at; at++) {
        if (*at == '\\' && at[1] == '|')
            text_append(out, "\\x5c");
        else if (*at == '|')
            text_append(out, "\\|");
        else
            text_append_char(out, *at);
    }
    text_repeat(out, ' ', fence > 1);
    text_repeat(out, '`', (long)fence);
}
