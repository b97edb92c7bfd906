/* What the user types after `/`: an extended regular expression that ignores case unless it has a
 * capital letter. Text that is no valid expression, such as `operator(`, stands for itself,
 * and so does text in double quotes, where case always matters. */
#pragma once

#include <regex.h>
#include <stdbool.h>

struct pattern {
    char *text;
    char *literal; /* the same without its quotes */
    bool ignores_case, is_regex;
    regex_t regex;
};

bool pattern_is_quoted(const char *text);
void pattern_init(struct pattern *pattern, const char *text);
void pattern_deinit(struct pattern *pattern);
/* The empty pattern matches everything. */
bool pattern_matches(const struct pattern *pattern, const char *subject);
