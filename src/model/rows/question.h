/* What the user asks of a profile. Flags, the configuration and the explorer's keys all fill this
 * one structure, through the table of question_settings.h, and the explorer, the text reports and
 * the exports all answer it. It names things by text, so it holds for any profile. */
#pragma once

#include "base/options.h"
#include "model/memory/contention.h"

/* Where the answer goes, which decides the defaults. */
enum answer_form { FORM_REPORT, FORM_DIFF, FORM_EXPORT, FORM_SCREEN };

enum row_mode {
    ROWS_AUTOMATIC, /* branches where the recording has them */
    ROWS_OF_SAMPLES,
    ROWS_OF_BRANCHES,
    ROWS_OF_BLOCKS,    /* --total-cycles */
    ROWS_WITH_HISTORY, /* --branch-history */
    ROWS_OF_ACCESSES,  /* --mem-mode */
    ROW_MODES
};

enum event_grouping { GROUP_AS_RECORDED, GROUP_NONE, GROUP_ALL };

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

/* It owns its filters and its search. The other strings are NULL for the default, and last as long
 * as the command. */
struct question {
    enum answer_form form;
    bool is_diff; /* see diff_side_series */

    /* Which samples, and how their stacks are seen. */
    const char *event;
    struct filters filters;
    enum choice inlines, charge_inlined, by_weight;
    unsigned max_stack; /* 0 for all */
    enum stack_roots roots;

    /* What makes a row; question_mode says what the first four come to. */
    enum choice branch_stack;
    bool memory, branch_history, total_cycles;
    const char *sort;
    const char *default_sort; /* for rows of samples, from the configuration */
    const char *parent, *time_quantum;
    bool hierarchy, raw_trace;

    /* The numbers, and their order. */
    const char *fields, *order_by;
    enum choice children;
    bool latency; /* comes before the usual shares, and orders the rows */
    bool show_samples, show_period, show_utilization;
    enum event_grouping grouping;
    unsigned group_sort_index;
    bool relative; /* percentages are of the samples that pass the filters */
    bool shares;   /* a diff compares shares, and not costs */
    struct chain_style chains;

    /* Which rows are shown. */
    char *search; /* for base/pattern.h; never NULL */
    bool exclude_other;
    double percent_limit;

    struct contention_request contention;

    /* Where the explorer stands. */
    const char *view, *function;
    bool bottom_up;
};

void question_init(struct question *question);
struct question question_copy(const struct question *question);
void question_deinit(struct question *question);

/* Whether the settings go together. */
bool question_check(const struct question *question, struct error *error);
void question_set_search(struct question *question, const char *pattern);

enum row_mode question_mode(const struct question *question);
/* Changes to samples, branches or accesses, with their usual keys and columns. What a sample costs
 * stays as it is, since the profile was loaded for that. */
void question_set_mode(struct question *question, enum row_mode mode);

/* The result points into QUESTION. It has no sample mask. */
struct selection_request question_selection(const struct question *question);
/* Sets what the loader must know. */
void question_loading(const struct question *question, struct input_options *input,
                      struct profile_options *profile);
