#include "model/rows/question_values.h"

#include "base/pattern.h"
#include "base/regex_limit.h"
#include "model/rows/question.h"
#include "model/stacks/stack_roots.h"

#include <ctype.h>
#include <regex.h>
#include <strings.h>

static const char *const forms[] = {"graph", "fractal", "flat", "folded", "none", NULL};
static const char *const orders[] = {"caller", "callee", NULL};
static const char *const chain_keys[] = {"function", "address", "srcline", NULL};
static const char *const chain_values[] = {"percent", "period", "count", NULL};

/* The place of the first of NAMES that starts with WORD, or -1. */
static int find_start(const char *const *names, const char *word)
{
    for (int i = 0; names[i]; i++)
        if (!strncasecmp(names[i], word, strlen(word)))
            return i;
    return -1;
}

static bool parse_chain_word(struct question *question, const char *word, struct error *error)
{
    struct chain_style *chains = &question->chains;
    int place;
    if ((place = find_start(forms, word)) >= 0)
        chains->form = place;
    else if ((place = find_start(orders, word)) >= 0)
        chains->order = ORDER_CALLER + place;
    else if ((place = find_start(chain_keys, word)) >= 0)
        chains->key = place;
    else if ((place = find_start(chain_values, word)) >= 0)
        chains->value = place;
    else if (!strcasecmp(word, "branch"))
        question->branch_history = true;
    else
        return error_set(error,
                         "'%s' is not a form (graph, fractal, flat, folded, none), a threshold, an "
                         "order (caller, callee), a key (function, address, srcline) or a value "
                         "(percent, period, count)",
                         word);
    return true;
}

/* The first number is the threshold, and the second the print limit. */
bool option_chains(void *field, const char *value, struct error *error)
{
    struct question *question = field;
    struct chain_style *chains = &question->chains;
    if (!*value && chains->form == CHAINS_NONE)
        chains->form = CHAINS_GRAPH;
    char *words = xstrdup(value);
    char *rest = NULL;
    bool fine = true;
    unsigned numbers = 0;
    for (char *word = strtok_r(words, ", ", &rest); word && fine;
         word = strtok_r(NULL, ", ", &rest)) {
        if (isalpha((unsigned char)*word))
            fine = parse_chain_word(question, word, error);
        else if (numbers++)
            fine = option_unsigned(&chains->print_limit, word, error);
        else
            fine = option_percent(&chains->threshold, word, error);
    }
    free(words);
    return fine;
}

void list_chain_words(struct text *out)
{
    const char *const *const lists[] = {forms, orders, chain_keys, chain_values};
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        for (const char *const *name = lists[i]; *name; name++)
            text_printf(out, "%s ", *name);
}

bool option_inverted(void *field, const char *value, struct error *error UNUSED)
{
    *(enum chain_order *)field = strcmp(value, "no") ? ORDER_CALLER : ORDER_CALLEE;
    return true;
}

bool print_inverted(const void *field, struct text *out)
{
    enum chain_order order = *(const enum chain_order *)field;
    text_append(out, order == ORDER_CALLER ? "yes" : "no");
    return order != ORDER_UNSET;
}

/* As in perf, the limit is the callchains' threshold too, until a later -g says otherwise. */
bool option_percent_limit(void *field, const char *value, struct error *error)
{
    struct question *question = field;
    if (!option_percent(&question->percent_limit, value, error))
        return false;
    question->chains.threshold = question->percent_limit;
    return true;
}

bool print_percent_limit(const void *field, struct text *out)
{
    return option_print_percent(&((const struct question *)field)->percent_limit, out);
}

bool option_grouping(void *field, const char *value, struct error *error UNUSED)
{
    *(enum event_grouping *)field = strcmp(value, "no") ? GROUP_ALL : GROUP_NONE;
    return true;
}

/* In the configuration, true only keeps the groups that were recorded. */
bool option_configured_grouping(void *field, const char *value, struct error *error)
{
    bool yes;
    if (!option_bool(&yes, value, error))
        return false;
    *(enum event_grouping *)field = yes ? GROUP_AS_RECORDED : GROUP_NONE;
    return true;
}

bool print_grouping(const void *field, struct text *out)
{
    text_append(out, *(const enum event_grouping *)field == GROUP_NONE ? "no" : "yes");
    return true;
}

/* A lone + adds nothing to the default. */
bool option_names(void *field, const char *value, struct error *error)
{
    return option_string(field, strcmp(value, "+") ? value : NULL, error);
}

bool print_names(const void *field, struct text *out)
{
    text_append(out, *(const char *const *)field ?: "+");
    return true;
}

bool option_regex(void *field, const char *value, struct error *error)
{
    if (!regex_is_affordable(value))
        return error_set(error, "the expression repeats or nests too much");
    regex_t pattern;
    int wrong = regcomp(&pattern, value, REG_EXTENDED | REG_NOSUB);
    if (wrong) {
        char cause[200];
        regerror(wrong, &pattern, cause, sizeof cause);
        return error_set(error, "'%s': %s", value, cause);
    }
    regfree(&pattern);
    return option_string(field, value, error);
}

bool option_quantum(void *field, const char *value, struct error *error)
{
    uint64_t nanoseconds;
    return option_duration(&nanoseconds, value, error) && option_string(field, value, error);
}

bool option_roots(void *field, const char *value, struct error *error)
{
    int picked = option_pick(stack_roots_names, value, error);
    if (picked >= 0)
        *(enum stack_roots *)field = ROOTS_NONE + picked;
    return picked >= 0;
}

bool print_roots(const void *field, struct text *out)
{
    enum stack_roots roots = *(const enum stack_roots *)field;
    if (roots != ROOTS_USUAL)
        text_append(out, stack_roots_names[roots - ROOTS_NONE]);
    return roots != ROOTS_USUAL;
}

bool option_ranking(void *field, const char *value, struct error *error)
{
    const char *names[RANKS] = {0};
    for (int rank = RANK_ALL_HITM; rank < RANKS; rank++)
        names[rank - RANK_ALL_HITM] = contention_rankings[rank].name;
    int picked = option_pick(names, value, error);
    *(enum contention_rank *)field = RANK_ALL_HITM + picked;
    return picked >= 0;
}

void list_rankings(struct text *out)
{
    for (int rank = RANK_ALL_HITM; rank < RANKS; rank++)
        text_printf(out, "%s ", contention_rankings[rank].name);
}

bool option_site_fields(void *field, const char *value, struct error *error)
{
    unsigned *fields = field;
    char *words = xstrdup(value);
    int picked = 0;
    *fields = 0;
    for (char *rest = words, *word; picked >= 0 && (word = strsep(&rest, ","));)
        if ((picked = option_pick(site_field_names, word, error)) >= 0)
            *fields |= 1U << picked;
    free(words);
    return picked >= 0;
}

bool print_ranking(const void *field, struct text *out)
{
    enum contention_rank rank = *(const enum contention_rank *)field;
    if (rank != RANK_BY_DATA)
        text_append(out, contention_rankings[rank].name);
    return rank != RANK_BY_DATA;
}

bool print_site_fields(const void *field, struct text *out)
{
    unsigned fields = *(const unsigned *)field ?: SITE_CODE;
    for (int i = 0; site_field_names[i]; i++)
        if (fields >> i & 1)
            text_printf(out, "%s%s", out->length ? "," : "", site_field_names[i]);
    return true;
}

bool option_search_regex(void *field, const char *value, struct error *error UNUSED)
{
    question_set_search(field, value);
    return true;
}

bool print_search_regex(const void *field, struct text *out)
{
    const char *search = ((const struct question *)field)->search;
    text_append(out, search);
    return !pattern_is_quoted(search);
}

bool option_search_text(void *field, const char *value, struct error *error UNUSED)
{
    char *quoted = xasprintf("\"%s\"", value);
    question_set_search(field, quoted);
    free(quoted);
    return true;
}

bool print_search_text(const void *field, struct text *out)
{
    const char *search = ((const struct question *)field)->search;
    if (pattern_is_quoted(search))
        text_append_bytes(out, search + 1, strlen(search) - 2);
    return pattern_is_quoted(search);
}

bool option_comms(void *field, const char *value, struct error *error)
{
    return filters_push(field, FILTER_COMM, value, error);
}
