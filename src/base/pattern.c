#include "base/pattern.h"

#include "base/memory.h"
#include "base/regex_limit.h"

#include <stdlib.h>
#include <string.h>

bool pattern_is_quoted(const char *text)
{
    return text[0] == '"' && text[1] && text[strlen(text) - 1] == '"';
}

void pattern_init(struct pattern *pattern, const char *text)
{
    bool is_quoted = pattern_is_quoted(text);
    *pattern =
        (struct pattern){.text = xstrdup(text),
                         .literal = xstrndup(text + is_quoted, strlen(text) - (is_quoted ? 2 : 0)),
                         .ignores_case = !is_quoted};
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at >= 'A' && *at <= 'Z')
            pattern->ignores_case = false;
    }
    int flags = REG_EXTENDED | REG_NOSUB | (pattern->ignores_case ? REG_ICASE : 0);
    pattern->is_regex = !is_quoted && strpbrk(text, ".[()*+?{|^$\\") && regex_is_affordable(text) &&
                        !regcomp(&pattern->regex, text, flags);
}

void pattern_deinit(struct pattern *pattern)
{
    if (pattern->is_regex)
        regfree(&pattern->regex);
    free(pattern->text);
    free(pattern->literal);
}

bool pattern_matches(const struct pattern *pattern, const char *subject)
{
    /* The very text comes first, so that a pasted `operator[]` or `f(int)` finds itself. */
    if (pattern->ignores_case ? strcasestr(subject, pattern->literal)
                              : strstr(subject, pattern->literal))
        return true;
    return pattern->is_regex && !regexec(&pattern->regex, subject, 0, NULL, 0);
}
