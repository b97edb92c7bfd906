#include "ui/pattern.h"

#include "base/memory.h"
#include "base/regex_limit.h"

#include <stdlib.h>
#include <string.h>

void pattern_init(struct pattern *pattern, const char *text)
{
    *pattern = (struct pattern){.text = xstrdup(text), .ignores_case = true};
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at >= 'A' && *at <= 'Z')
            pattern->ignores_case = false;
    }
    int flags = REG_EXTENDED | REG_NOSUB | (pattern->ignores_case ? REG_ICASE : 0);
    pattern->is_regex = strpbrk(text, ".[()*+?{|^$\\") && regex_is_affordable(text) &&
                        !regcomp(&pattern->regex, text, flags);
}

void pattern_deinit(struct pattern *pattern)
{
    if (pattern->is_regex)
        regfree(&pattern->regex);
    free(pattern->text);
}

bool pattern_matches(const struct pattern *pattern, const char *subject)
{
    /* The very text comes first, so that a pasted `operator[]` or `f(int)` finds itself. */
    if (pattern->ignores_case ? strcasestr(subject, pattern->text) : strstr(subject, pattern->text))
        return true;
    return pattern->is_regex && !regexec(&pattern->regex, subject, 0, NULL, 0);
}
