#include "model/functions/template_name.h"

#include "base/vec.h"

#include <stdbool.h>

/* The length of the `operator<<` or the like at AT, whose brackets enclose nothing; or 0. */
static size_t operator_length(const char *at)
{
    static const char *const operators[] = {"<=>", "<<=", ">>=", "<<", ">>",
                                            "<=",  ">=",  "->",  "<",  ">"};
    size_t word = strlen("operator");
    if (*at != 'o' || strncmp(at, "operator", word))
        return 0;
    for (size_t i = 0; i < ARRAY_SIZE(operators); i++)
        if (!strncmp(at + word, operators[i], strlen(operators[i])))
            return word + strlen(operators[i]);
    return 0;
}

void strip_template_arguments(const char *name, struct text *out)
{
    size_t start = out->length;
    size_t depth = 0;
    size_t kept_depth = 0; /* Rust's `<T as Trait>::f` starts with a bracket that is no template */
    for (const char *at = name; *at;) {
        size_t length = operator_length(at) ?: 1U + (at[0] == '-' && at[1] == '>');
        bool opens = length == 1 && *at == '<';
        if (length == 1 && *at == '>' && depth) {
            depth--;
            kept_depth = MIN(kept_depth, depth);
        }
        if (depth == kept_depth)
            text_append_bytes(out, at, length);
        kept_depth += opens && at == name;
        depth += opens;
        at += length;
    }
    if (depth) {
        out->length = start;
        text_append(out, name);
    }
}
