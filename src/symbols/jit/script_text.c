#include "symbols/jit/script_text.h"

#include <ctype.h>
#include <string.h>

void script_text_init(struct script_text *script, char *text)
{
    *script = (struct script_text){text};
    while (text) {
        vec_push(&script->lines, text);
        text = strchr(text, '\n');
        if (text)
            text++;
    }
    if (script->text)
        vec_push(&script->lines, strchr(*vec_last(&script->lines), 0) + 1);
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$';
}

bool script_text_has_position(const struct script_text *script, uint32_t line, uint32_t column)
{
    enum { FARTHEST_LOOK = 256 }; /* a minified script is one line */
    if (!line || line >= script->lines.count || !column)
        return false;
    const char *start = script->lines.items[line - 1];
    const char *end = script->lines.items[line] - 1;
    end -= end > start && end[-1] == '\r';
    if (column - 1 >= (size_t)(end - start))
        return column - 1 == (size_t)(end - start) && end > start;
    const char *at = start + column - 1;
    size_t before = MIN(column - 1, FARTHEST_LOOK);
    /* Columns count UTF-16 units, so past other characters only the line's length is known. */
    for (const char *earlier = at - before; earlier < at; earlier++)
        if (!isascii(*earlier))
            return true;
    if (isspace((unsigned char)*at))
        return memmem(at - before, before, "return", 6) || memmem(at - before, before, "=>", 2);
    return !before || !is_in_word(at[-1]) || !is_in_word(*at);
}

void script_text_deinit(struct script_text *script)
{
    free(script->text);
    vec_deinit(&script->lines);
}
