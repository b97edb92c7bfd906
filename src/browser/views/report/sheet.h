/* The Report view's answer: its rows, filtered and sorted, their callchains and its columns. A
 * query builds it, and from then on it belongs to the UI thread. */
#pragma once

#include "browser/kit/format.h"
#include "browser/kit/outline.h"
#include "browser/views/report/ipc_table.h"
#include "browser/views/report/own_rows.h"
#include "browser/views/report/screen_plan.h"
#include "model/branch/branches.h"
#include "model/rows/row_set.h"
#include "model/time/row_waits.h"

enum sheet_column_kind {
    SHEET_METRIC,
    SHEET_KEY,
    SHEET_IPC,
    SHEET_WAITS_IN,
    SHEET_WAKER,
    SHEET_CHANGE, /* in a diff, of a metric */
    SHEET_GROWTH,
    SHEET_BAR, /* of the column before it */
};

/* Says which column is meant, whatever the others are. */
struct column_name {
    enum sheet_column_kind kind;
    enum metric_index metric;
    const struct sort_key *key;
    int member; /* the place of another event in the group, or of a diff's side; else -1 */
};

/* The slow part, which sheets share while only the order or the search changes. */
struct sheet_source {
    unsigned holders;
    struct scene *scene;
    size_t leading_rows; /* as in hists_request */
    struct hists *hists;
    struct ipc_table *ipc;   /* or NULL */
    struct own_rows *own;    /* or NULL */
    struct row_waits *waits; /* or NULL */
};

struct sheet_column {
    struct column_name name;
    size_t index; /* of the series, or of the key */
    const char *heading;
    int natural_width;
    int x, width; /* as last laid out; a width of 0 leaves it out */
};

/* The item of a row's node. */
struct sheet_row {
    struct hist_entry *entry;
    struct chains *chains; /* once unfolded */
};

struct sheet {
    struct question question;
    struct row_plan plan;
    struct yardstick yardstick;
    struct function_search search; /* for the callchains */
    VEC(struct series) series;
    size_t main_series;
    struct sheet_source *source;
    struct row_set found;

    VEC(struct sheet_column) columns;
    size_t order_column;
    bool is_uncut; /* laid out for print: a name too long for its column pushes the rest aside */
    /* Of the rows in view, as string ids or NO_ID; see sheet_look_at. */
    uint32_t only_object, only_program;
    double largest_change;
    struct tree tree;
    VEC(struct chains *) chains;
    struct chains *in_use;
    struct job *building; /* while its top rows are listed */
};

/* For the browser's present scene and question. It takes over PREVIOUS's source if that serves.
 * Unless ROWS is 0, so many at the top will do: see sheet_is_partial. NULL if the question does not
 * fit the recording. */
struct sheet *sheet_create(struct browser *browser, const struct sheet *previous, size_t rows,
                           struct error *error);
void sheet_destroy(struct sheet *sheet);
/* For a query. */
void sheet_build(struct sheet *sheet, const struct tree_shape *shape, bool unfold_all,
                 struct job *job);

/* Whether more rows follow its last one. */
static inline bool sheet_is_partial(const struct sheet *sheet)
{
    return sheet && sheet->source->hists->is_partial;
}

/* The row that NODE is, or lies under. */
struct sheet_row *sheet_row_of(const struct tree_node *node);
/* How many of the keys ENTRY settles. */
size_t sheet_key_count(const struct sheet *sheet, const struct hist_entry *entry);
struct selected sheet_selected(const struct sheet *sheet, const struct tree_node *node);
/* The first row of FUNCTION, or NULL. */
struct tree_node *sheet_find_function(struct sheet *sheet, function_id function);
/* Each row's chains may hold every stack. A pass over many rows keeps those of only one. */
void sheet_turn_to(struct sheet *sheet, struct chains *chains);
/* The next frame that all of CHAIN goes on to, or NULL. */
struct chain *sheet_run_after(struct chains *chains, struct chain *chain);

/* Under --own-code rows unfold to their library calls, unless callers or callees were asked for. */
static inline bool sheet_unfolds_to_libraries(const struct sheet *sheet)
{
    return sheet->source->own && sheet->question.chains.order == ORDER_UNSET;
}
