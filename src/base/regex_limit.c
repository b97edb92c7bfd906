#include "base/regex_limit.h"

#include "base/vec.h"

#include <string.h>

enum { MAX_GROWTH = 2000, MAX_DEPTH = 100 };

/* The last byte of the bracket expression that opens at AT. */
static const char *bracket_end(const char *at)
{
    at += 1 + (at[1] == '^');
    for (const char *first = at; *at && (*at != ']' || at == first); at++) {
        const char *inner = *at == '[' && at[1] && strchr(":.=", at[1])
                                ? strstr(at + 2, (const char[]){at[1], ']', '\0'})
                                : NULL;
        at = inner ? inner + 1 : at;
    }
    return at - !*at;
}

/* The copies that the repetition at *AT makes. Leaves *AT at its last byte. */
static size_t take_repetition(const char **at)
{
    if (**at != '{')
        return 2;
    char *end;
    size_t least = strtoul(*at + 1, &end, 10);
    size_t most = *end == ',' ? strtoul(end + 1, &end, 10) : 0;
    *at = end - (*end != '}');
    return MIN(MAX(least, most), RE_DUP_MAX) + 2;
}

bool regex_is_affordable(const char *pattern)
{
    size_t group_starts[MAX_DEPTH], depth = 0;
    size_t size = 0, last_size = 0, limit = strlen(pattern) + MAX_GROWTH;
    for (const char *at = pattern; *at && size <= limit; at++) {
        if (strchr("*+?{", *at)) {
            size_t copies = take_repetition(&at);
            size += last_size * (copies - 1);
            last_size *= copies;
        } else if (*at == '(') {
            if (depth == MAX_DEPTH)
                return false;
            group_starts[depth++] = size++;
        } else if (*at == ')' && depth) {
            last_size = size - group_starts[--depth];
        } else {
            at = *at == '[' ? bracket_end(at) : at + (*at == '\\' && at[1]);
            size++;
            last_size = 1;
        }
    }
    return size <= limit;
}
