#include "model/filter/pattern_filters.h"

#include "base/regex_limit.h"
#include "model/profile/identity.h"

#include <regex.h>

struct compiled_regex {
    regex_t regex;
    bool is_compiled;
};

static bool regex_init(void *value, const char *text, const struct filter_scope *scope UNUSED,
                       struct error *error)
{
    struct compiled_regex *compiled = value;
    if (!regex_is_affordable(text))
        return error_set(error, "the regular expression repeats too much");
    int failure = regcomp(&compiled->regex, text, REG_EXTENDED | REG_NOSUB);
    compiled->is_compiled = !failure;
    char why[100];
    if (failure)
        regerror(failure, &compiled->regex, why, sizeof why);
    return !failure || error_set(error, "'%s' is no regular expression: %s", text, why);
}

static void regex_deinit(void *value)
{
    struct compiled_regex *compiled = value;
    if (compiled->is_compiled)
        regfree(&compiled->regex);
}

const struct filter_syntax regex_syntax = {sizeof(struct compiled_regex), regex_init, regex_deinit};

bool name_matches(const void *regex, const struct code_facts *code)
{
    const struct compiled_regex *compiled = regex;
    return !regexec(&compiled->regex, code->function, 0, NULL, 0) ||
           (code->labels && !regexec(&compiled->regex, code->labels->text, 0, NULL, 0));
}

static bool path_init(void *value, const char *text, const struct filter_scope *scope UNUSED,
                      struct error *error UNUSED)
{
    *(char **)value = xstrdup(text);
    return true;
}

static void path_deinit(void *value)
{
    free(*(char **)value);
}

const struct filter_syntax path_syntax = {sizeof(char *), path_init, path_deinit};

bool is_in_source(const void *pattern, const struct code_facts *code)
{
    struct text file = {0};
    bool matches = written_file(&code->written, &file) &&
                   path_holds(text_string(&file), *(char *const *)pattern);
    text_deinit(&file);
    return matches;
}

static void advise_nothing(const struct profile *profile UNUSED, const char *text UNUSED,
                           struct text *out UNUSED)
{
}

static void advise_on_source(const struct profile *profile UNUSED, const char *text UNUSED,
                             struct text *out)
{
    text_append(out, "; --sort srcfile --full-source-path lists those that are known");
}

const struct filter_subject regex_subject = {"function", advise_nothing};
const struct filter_subject source_subject = {"source file", advise_on_source};
