/* `report --stdio`, in perf's layout. The flags make a style; a style and the open recordings make
 * a plan, which says what to load; a plan and a selection make the text. */
#pragma once

#include "model/rows/call_tree.h"

#include <stdio.h>

enum chain_form { CHAINS_GRAPH, CHAINS_FRACTAL, CHAINS_FLAT, CHAINS_FOLDED, CHAINS_NONE };
enum chain_order { ORDER_UNSET, ORDER_CALLER, ORDER_CALLEE };
enum chain_key { CHAIN_BY_FUNCTION, CHAIN_BY_ADDRESS, CHAIN_BY_SRCLINE };
enum chain_value { CHAIN_PERCENT, CHAIN_PERIOD, CHAIN_COUNT };

/* The parameters of -g. */
struct chain_style {
    enum chain_form form;
    enum chain_order order;
    enum chain_key key;
    enum chain_value value;
    double threshold;     /* percent */
    unsigned print_limit; /* 0 for none */
};

enum report_mode {
    REPORT_AUTOMATIC, /* branches where the recording has them */
    REPORT_SAMPLES,
    REPORT_BRANCHES,
    REPORT_BLOCKS,  /* --total-cycles */
    REPORT_HISTORY, /* --branch-history */
    REPORT_MEMORY,
};

enum event_grouping { GROUP_AS_RECORDED, GROUP_NONE, GROUP_ALL };

struct report_style {
    enum report_mode mode;
    const char *sort, *fields; /* or NULL */
    const char *default_sort;  /* for rows of samples, from the configuration; or NULL */
    struct chain_style chains;
    enum event_grouping grouping;
    unsigned group_sort_index;
    bool no_children, hierarchy, relative, keep_empty;
    bool show_samples, show_period, show_utilization;
    bool by_parent, exclude_other;
    bool quiet;
    double percent_limit;
    const char *symbol_filter, *separator, *widths; /* or NULL */
};

/* Columns that are neither keys nor metrics, but come from the branch stacks. */
enum column_kind {
    COLUMN_METRIC,
    COLUMN_KEY,
    COLUMN_IPC,
    COLUMN_PREDICTED,
    COLUMN_ABORTS,
    COLUMN_BRANCH_CYCLES,
};

struct report_column {
    enum column_kind kind;
    const struct metric *metric;
    size_t key; /* its place among the plan's keys */
};

enum { MAX_REPORT_COLUMNS = MAX_SORT_KEYS + METRICS + 4 };

struct report_plan {
    struct report_style style; /* with the mode and the order of chains settled */
    char *sort;                /* the names that the keys came from */
    const struct sort_key *keys[MAX_SORT_KEYS];
    size_t key_count;
    uint32_t joined_keys; /* a bit for each that shares a level of the hierarchy with the next */
    struct report_column columns[MAX_REPORT_COLUMNS];
    struct report_column order[MAX_REPORT_COLUMNS]; /* the same, as criteria for sorting */
    size_t column_count, order_count;
    bool children, chains;
    unsigned needs; /* enum needs */
};

/* What a plan must know of the recordings. */
struct report_facts {
    bool has_stacks, has_branches, only_tracepoints;
    /* A key that is not built in, or NULL. The function may be NULL too. */
    const struct sort_key *(*find_key)(void *context, const char *name);
    void *context;
};

/* Fails only for a wrong --sort or --fields. */
bool report_plan_init(struct report_plan *plan, const struct report_style *style,
                      const struct report_facts *facts, struct error *error);
void report_plan_deinit(struct report_plan *plan);
bool report_plan_shows(const struct report_plan *plan, enum column_kind kind);
/* The names that a style sorts by in MODE, for the caller to free. */
char *report_sort_names(const struct report_style *style, enum report_mode mode,
                        bool only_tracepoints);
/* Appends every name that --sort and --fields take, each followed by a space. */
void report_list_columns(struct text *out);

void print_report(FILE *out, const struct report_plan *plan, const struct selection *selection,
                  struct job *job);
