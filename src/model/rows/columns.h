/* What the names of --sort, --fields and --order-by stand for: a sort key, a metric, or a column
 * that is derived from the branch stacks or the memory accesses. */
#pragma once

#include "model/memory/access_classes.h"
#include "model/rows/history_trees.h"

struct row_ipc {
    bool is_timed;
    double ipc, coverage;
};

struct derived_input {
    const struct hists *hists;
    const struct hist_entry *row;
    const struct row_ipc *ipc;           /* or NULL */
    const struct history_trees *history; /* for the columns that need it */
    const struct derived_column *column;
    size_t series;
    uint64_t total_period;
};

struct derived_column {
    const char *name, *heading;
    bool needs_history;
    void (*format)(const struct derived_input *input, struct text *out);
    bool is_breakdown; /* only for --mem-mode: the shares of those classes that any row has */
    enum breakdown by;
};

/* Ended by a NULL name. */
extern const struct derived_column derived_columns[];
extern const struct derived_column *const ipc_column;

/* Appends the names of a breakdown's classes, each above its share. The input has no row. */
void breakdown_heading(const struct derived_input *input, struct text *out);

/* One of these is set. */
struct row_column {
    const struct sort_key *key;
    const struct metric *metric;
    const struct derived_column *derived;
    size_t index; /* in a plan, the key's place among its keys */
};

/* Finds the keys that are not built in: those with an argument, or that the recording brings. */
struct key_finder {
    const struct sort_key *(*find)(void *context, const char *name); /* may be NULL */
    void *context;
};

bool column_find(const char *name, const struct key_finder *finder, struct row_column *column,
                 struct error *error);
/* Some names mean a column in --fields, and a key or nothing elsewhere. False for the others. */
bool column_find_field(const char *name, bool of_accesses, struct row_column *column);
/* Appends the names of the built-in keys and of the metrics, each followed by a space. */
void columns_list(struct text *out);
