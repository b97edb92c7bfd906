#include "model/rows/question_settings.h"

#include "model/rows/columns.h"
#include "model/rows/question_values.h"
#include "model/stacks/stack_roots.h"

enum {
    REPORT = ASKED_BY_REPORT,
    DIFF = ASKED_BY_DIFF,
    C2C = ASKED_BY_C2C,
    /* The commands with a table of rows on screen, and with any table of rows. */
    SHEETS = REPORT | DIFF,
    TABLES = SHEETS | ASKED_BY_EXPORT,
    LISTS = SHEETS | ASKED_BY_ANNOTATE,
    ALL = TABLES | LISTS | C2C,
};

#define SETS(parser, field) OPTION_FIELD(parser, struct question, field)

static const char rows[] = "Rows";
static const char numbers[] = "Numbers";
static const char chains[] = "Callchains and branches";
static const char lines[] = "Cache lines";

/* clang-format off */
const struct question_setting question_settings[] = {
    {rows, ALL, {"event", 0, "NAME", "only this event; in the explorer, the one to start with",
     SETS(option_string, event)}},
    {rows, TABLES, {"sort", 's', "KEYS",
     "what makes a row, such as comm,dso,symbol; +KEYS adds to the default",
     SETS(option_names, sort), .print = print_names, .list_values = columns_list}},
    {rows, REPORT, {SETS(option_string, default_sort), .config = "report.sort_order"}},
    {rows, SHEETS, {"hierarchy", 'H', NULL, "nest the rows, a level for each sort key",
     SETS(option_bool, hierarchy)}},
    {rows, SHEETS, {"symbol-filter", 0, "TEXT", "show the rows whose symbol holds TEXT",
     .parse = option_search_text, .print = print_search_text}},
    {rows, SHEETS, {"symbol-regex", 0, "REGEX",
     "show the rows that match, as after / in the explorer; case matters if it has a capital",
     .parse = option_search_regex, .print = print_search_regex}},
    {rows, LISTS, {"percent-limit", 0, "PERCENT", "hide rows and callchains under this share",
     .parse = option_percent_limit, .print = print_percent_limit}},
    {rows, REPORT, {.parse = option_percent_limit, .config = "report.percent-limit"}},
    {rows, REPORT, {"parent", 'p', "REGEX", "add the key `parent`: the nearest caller that matches",
     SETS(option_regex, parent), .print = option_print_string}},
    {rows, REPORT, {"exclude-other", 'x', NULL, "show only the rows that have such a parent",
     SETS(option_bool, exclude_other)}},
    {rows, TABLES, {"time-quantum", 0, "TIME", "the step of the key `time` (100ms)",
     SETS(option_quantum, time_quantum), .print = option_print_string}},
    {rows, REPORT, {"raw-trace", 0, NULL, "show tracepoints' fields as they were recorded",
     SETS(option_bool, raw_trace)}},
    {rows, SHEETS, {"mem-mode", 0, NULL, "show memory accesses by their weight",
     SETS(option_bool, memory)}},
    {rows, DIFF, {"comms", 'C', "NAMES", "only these commands", SETS(option_comms, filters)}},

    {numbers, REPORT, {"fields", 'F', "KEYS",
     "the columns, from the names of --sort; +KEYS adds to the default",
     SETS(option_names, fields), .print = print_names, .list_values = columns_list}},
    {numbers, SHEETS, {"order-by", 0, "COLUMN",
     "order the rows by this column first; COLUMN@N takes a group's Nth event, or a diff's Nth "
     "recording, from 0",
     SETS(option_names, order_by), .print = print_names}},
    {numbers, SHEETS, {"children", 0, NULL,
     "add the cost of callees to their callers (the default, but for the text of diff)",
     SETS(option_choice, children)}},
    {numbers, REPORT, {SETS(option_choice, children), .config = "report.children"}},
    {numbers, REPORT, {"latency", 0, NULL,
     "rank by elapsed time: a sample counts less the more threads ran (record with --latency)",
     SETS(option_bool, latency)}},
    {numbers, REPORT, {"show-nr-samples", 'n', NULL, "add a column of sample counts",
     SETS(option_bool, show_samples)}},
    {numbers, REPORT, {"show-total-period", 0, NULL, "add a column of summed periods",
     SETS(option_bool, show_period)}},
    {numbers, REPORT, {"show-cpu-utilization", 0, NULL, "add columns for kernel and user mode",
     SETS(option_bool, show_utilization)}},
    {numbers, REPORT, {"showcpuutilization", SETS(option_bool, show_utilization), .is_unsaid = true}},
    {numbers, REPORT | ASKED_BY_ANNOTATE, {"group", 0, NULL,
     "show events side by side; --no-group parts even a recorded group",
     SETS(option_grouping, grouping), .print = print_grouping, .negated = "no"}},
    {numbers, REPORT, {SETS(option_configured_grouping, grouping), .config = "report.group"}},
    {numbers, REPORT, {"group-sort-idx", 0, "N", "sort a group by its Nth event, from 0",
     SETS(option_unsigned, group_sort_index)}},
    {numbers, SHEETS, {"percentage", 0, "BASE",
     "whether shares are of all samples, or of those that pass the filters",
     SETS(option_relative, relative), .config = "hist.percentage", .values = percentage_bases}},
    {numbers, DIFF, {"shares", 0, NULL, "compare shares of each recording, and not absolute costs",
     SETS(option_bool, shares)}},
    {numbers, TABLES, {"charge-inlined", 0, NULL,
     "give inlined functions the Self cost of their code (the default, but for the text of report)",
     SETS(option_choice, charge_inlined)}},
    {numbers, TABLES, {"by-weight", 0, NULL,
     "count each sample by its weight, such as a latency (the default with --mem-mode)",
     SETS(option_choice, by_weight)}},

    {chains, REPORT, {"call-graph", 'g', "WORDS",
     "how to show callchains: a form, a threshold in percent, a print limit, an order, a key and a "
     "value, such as graph,0.5,caller,function,percent",
     .parse = option_chains, .implied = "", .detached = true, .negated = "none",
     .list_values = list_chain_words}},
    {chains, REPORT, {.parse = option_chains, .config = "call-graph.print-type"}},
    {chains, REPORT, {.parse = option_chains, .config = "call-graph.order"}},
    {chains, REPORT, {.parse = option_chains, .config = "call-graph.sort-key"}},
    {chains, REPORT, {SETS(option_percent, chains.threshold), .config = "call-graph.threshold"}},
    {chains, REPORT, {SETS(option_unsigned, chains.print_limit), .config = "call-graph.print-limit"}},
    {chains, SHEETS, {"inverted", 'G', NULL, "start callchains at the caller",
     SETS(option_inverted, chains.order), .print = print_inverted}},
    {chains, TABLES, {"roots", 0, "KIND", "what stands above the outermost callers in trees and stacks",
     SETS(option_roots, roots), .print = print_roots, .values = stack_roots_names}},
    {chains, SHEETS, {"branch-stack", 'b', NULL,
     "make rows of branches, as report does by default where they were recorded",
     SETS(option_choice, branch_stack)}},
    {chains, REPORT, {"branch-history", 0, NULL, "show each sample's last branches as its callchain",
     SETS(option_bool, branch_history)}},
    {chains, REPORT, {"total-cycles", 0, NULL, "rank the blocks between branches by their cycles",
     SETS(option_bool, total_cycles)}},

    {lines, C2C, {"display", 'd', "KIND",
     "rank lines by all, local or remote HITM loads, or by peer hits",
     SETS(option_ranking, contention.rank), .print = print_ranking, .list_values = list_rankings}},
    {lines, C2C, {"coalesce", 'c', "FIELDS", "what tells a line's rows apart (iaddr)",
     SETS(option_site_fields, contention.site_fields), .print = print_site_fields,
     .values = site_field_names}},
    {lines, C2C, {"double-cl", 0, NULL, "treat each pair of adjacent lines as one",
     SETS(option_bool, contention.double_lines)}},
    {lines, C2C, {"show-all", 0, NULL, "also show lines under 0.1%",
     SETS(option_bool, contention.show_all)}},
    {lines, C2C, {"no-source", 0, NULL, "leave out source lines",
     SETS(option_bool, contention.no_source)}},
    {0},
};
/* clang-format on */

bool question_settings_equal(const struct question *a, const struct question *b)
{
    for (const struct question_setting *row = question_settings; row->topic; row++)
        if (!option_is_same(&row->option, a, b))
            return false;
    return true;
}

bool question_set(struct question *question, const char *flag, const char *value,
                  struct error *error)
{
    const struct question_setting *row = question_settings;
    while (!row->option.name || strcmp(row->option.name, flag))
        row++;
    return row->option.parse((char *)question + row->option.offset, value, error);
}
