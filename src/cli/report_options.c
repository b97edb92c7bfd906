#include "cli/report_options.h"

#include "base/regex_limit.h"

#include <ctype.h>
#include <regex.h>
#include <strings.h>

#define OPTION(parser, field) OPTION_FIELD(parser, struct report_options, field)

enum { WIDEST_COLUMN = 1000 };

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

static bool parse_chain_word(struct report_options *options, const char *word, struct error *error)
{
    struct chain_style *chains = &options->style.chains;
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
        options->branch_history = true;
    else
        return error_set(error,
                         "'%s' is not a form (graph, fractal, flat, folded, none), a threshold, an "
                         "order (caller, callee), a key (function, address, srcline) or a value "
                         "(percent, period, count)",
                         word);
    return true;
}

/* The first number is the threshold, and the second the print limit. */
static bool parse_chains(void *field, const char *value, struct error *error)
{
    struct report_options *options = field;
    struct chain_style *chains = &options->style.chains;
    if (!*value && chains->form == CHAINS_NONE)
        chains->form = CHAINS_GRAPH;
    char *words = xstrdup(value);
    char *rest = NULL;
    bool fine = true;
    unsigned numbers = 0;
    for (char *word = strtok_r(words, ", ", &rest); word && fine;
         word = strtok_r(NULL, ", ", &rest)) {
        if (isalpha((unsigned char)*word))
            fine = parse_chain_word(options, word, error);
        else if (numbers++)
            fine = option_unsigned(&chains->print_limit, word, error);
        else
            fine = option_percent(&chains->threshold, word, error);
    }
    free(words);
    return fine;
}

static void list_chain_words(struct text *out)
{
    const char *const *const lists[] = {forms, orders, chain_keys, chain_values};
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        for (const char *const *name = lists[i]; *name; name++)
            text_printf(out, "%s ", *name);
}

static bool parse_inverted(void *field, const char *value, struct error *error UNUSED)
{
    *(enum chain_order *)field = strcmp(value, "no") ? ORDER_CALLER : ORDER_CALLEE;
    return true;
}

/* As in perf, the limit is the callchains' threshold too, until a later -g says otherwise. */
static bool parse_percent_limit(void *field, const char *value, struct error *error)
{
    struct report_style *style = field;
    if (!option_percent(&style->percent_limit, value, error))
        return false;
    style->chains.threshold = style->percent_limit;
    return true;
}

static bool parse_group(void *field, const char *value, struct error *error UNUSED)
{
    *(enum event_grouping *)field = strcmp(value, "no") ? GROUP_ALL : GROUP_NONE;
    return true;
}

/* In the configuration, true only keeps the groups that were recorded. */
static bool parse_configured_group(void *field, const char *value, struct error *error)
{
    bool yes;
    if (!option_bool(&yes, value, error))
        return false;
    *(enum event_grouping *)field = yes ? GROUP_AS_RECORDED : GROUP_NONE;
    return true;
}

static bool parse_widths(void *field, const char *value, struct error *error)
{
    for (const char *at = value; *at;) {
        char *rest;
        unsigned long width = strtoul(at, &rest, 10);
        if (!isdigit((unsigned char)*at) || (*rest && *rest != ',') || width > WIDEST_COLUMN)
            return error_set(error, "'%s' is not a list of widths up to %d, such as 8,20,0", value,
                             WIDEST_COLUMN);
        at = rest + (*rest == ',');
    }
    return option_string(field, value, error);
}

static bool parse_separator(void *field, const char *value, struct error *error)
{
    if (!*value || *value == '.')
        return error_set(error,
                         "the separator cannot be empty or a dot, which replaces it in names");
    return option_string(field, value, error);
}

static bool parse_parent(void *field, const char *value, struct error *error)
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

static bool parse_quantum(void *field, const char *value, struct error *error)
{
    uint64_t nanoseconds;
    return option_duration(&nanoseconds, value, error) && option_string(field, value, error);
}

static bool parse_colors(void *field UNUSED, const char *value, struct error *error)
{
    return !strcmp(value, "never") || !strcmp(value, "auto") ||
           error_set(error, "text is never coloured; the explorer is");
}

const struct option_spec report_rows[] = {
    {"stdio", 0, NULL, "print text, as when the output is not a terminal",
     OPTION(option_opposite_choice, explorer)},
    {"tui", 0, NULL, "open the explorer, as on a terminal", OPTION(option_choice, explorer)},
    {"stdio-color", 0, "WHEN", .parse = parse_colors, .implied = "always", .detached = true},
    {"sort", 's', "KEYS", "what makes a row, such as comm,dso,symbol; +KEYS adds to the default",
     OPTION(option_string, style.sort), .list_values = report_list_columns},
    {OPTION(option_string, style.default_sort), .config = "report.sort_order"},
    {"fields", 'F', "KEYS", "the columns, from the same names; +KEYS adds to the default",
     OPTION(option_string, style.fields), .list_values = report_list_columns},
    {"children", 0, NULL, "add the cost of callees to their callers (the default)",
     OPTION(option_not, style.no_children), .config = "report.children"},
    {"show-nr-samples", 'n', NULL, "add a column of sample counts",
     OPTION(option_bool, style.show_samples)},
    {"show-total-period", 0, NULL, "add a column of summed periods",
     OPTION(option_bool, style.show_period)},
    {"show-cpu-utilization", 0, NULL, "add columns for kernel and user mode",
     OPTION(option_bool, style.show_utilization)},
    {"hierarchy", 'H', NULL, "nest the rows, a level for each sort key",
     OPTION(option_bool, style.hierarchy)},
    {"group", 0, NULL, "show all events side by side; --no-group parts even a recorded group",
     OPTION(parse_group, style.grouping), .negated = "no"},
    {OPTION(parse_configured_group, style.grouping), .config = "report.group"},
    {"group-sort-idx", 0, "N", "sort a group by its Nth event, from 0",
     OPTION(option_unsigned, style.group_sort_index)},
    {"skip-empty", 0, NULL, "leave out events without samples (the default)",
     OPTION(option_not, style.keep_empty), .config = "report.skip-empty"},
    {"percent-limit", 0, "PERCENT", "hide rows and callchains under this share",
     OPTION(parse_percent_limit, style), .config = "report.percent-limit"},
    {"percentage", 0, "BASE",
     "whether shares are of all samples, or of those that pass the filters",
     OPTION(option_relative, style.relative), .config = "hist.percentage",
     .values = percentage_bases},
    {"symbol-filter", 0, "TEXT", "show the rows whose symbol holds TEXT",
     OPTION(option_string, style.symbol_filter)},
    {"parent", 'p', "REGEX", "add the key `parent`: the nearest caller that matches",
     OPTION(parse_parent, parent_pattern)},
    {"exclude-other", 'x', NULL, "show only the rows that have such a parent",
     OPTION(option_bool, style.exclude_other)},
    {"time-quantum", 0, "TIME", "the step of the key `time` (100ms)",
     OPTION(parse_quantum, time_quantum)},
    {"field-separator", 't', "TEXT", "put TEXT between columns",
     OPTION(parse_separator, style.separator)},
    {"column-widths", 'w', "N,...", "fix the widths of the columns; 0 leaves one free",
     OPTION(parse_widths, style.widths)},
    {"mem-mode", 0, NULL, "show memory accesses by their weight", OPTION(option_bool, memory)},
    {"stats", 0, NULL, "count the records of each type", OPTION(option_bool, stats)},
    {"tasks", 0, NULL, "list the threads", OPTION(option_bool, tasks)},
    {"mmaps", 0, NULL, "list the threads and what they mapped", OPTION(option_bool, mmaps)},
    {0},
};

const struct option_spec report_chain_rows[] = {
    {"call-graph", 'g', "WORDS",
     "how to show callchains: a form, a threshold in percent, a print limit, an order, a key and a "
     "value, such as graph,0.5,caller,function,percent",
     .parse = parse_chains, .implied = "", .detached = true, .negated = "none",
     .list_values = list_chain_words},
    {.parse = parse_chains, .config = "call-graph.print-type"},
    {.parse = parse_chains, .config = "call-graph.order"},
    {.parse = parse_chains, .config = "call-graph.sort-key"},
    {OPTION(option_percent, style.chains.threshold), .config = "call-graph.threshold"},
    {OPTION(option_unsigned, style.chains.print_limit), .config = "call-graph.print-limit"},
    {"inverted", 'G', NULL, "start callchains at the caller",
     OPTION(parse_inverted, style.chains.order)},
    {"branch-stack", 'b', NULL, "make rows of branches, as by default where they were recorded",
     OPTION(option_choice, branch_stack)},
    {"branch-history", 0, NULL, "show each sample's last branches as its callchain",
     OPTION(option_bool, branch_history)},
    {"total-cycles", 0, NULL, "rank the blocks between branches by their cycles",
     OPTION(option_bool, total_cycles)},
    {0},
};
