/* A call trace as a tree with folds: which row is seen after or before another. Nothing is counted
 * or listed ahead, so a trace of any length costs only the rows asked for. */
#pragma once

#include "trace/call_reader.h"

enum fold_rule {
    FOLD_ALL_BUT_LONG, /* calls that take up most of their thread are open */
    FOLD_ALL,
    FOLD_NONE,
};

/* Set the first two members, and zero the rest. */
struct call_outline {
    const struct call_index *index;
    struct call_reader *reader;
    const uint8_t *shown_threads; /* nonzero for each one to show; NULL shows all */
    enum fold_rule rule;
    struct intern_table exceptions;
    VEC(bool) exception_is_open;
};

void call_outline_deinit(struct call_outline *outline);

bool call_outline_is_open(const struct call_outline *outline, const struct call_row *row);
void call_outline_set_open(struct call_outline *outline, const struct call_row *row, bool open);
void call_outline_set_rule(struct call_outline *outline, enum fold_rule rule);
/* Opens all that the row lies in. */
void call_outline_reveal(struct call_outline *outline, const struct call_row *row);
/* The row itself, or the folded one that hides it. */
struct call_row call_outline_stand_in(struct call_outline *outline, const struct call_row *row);

/* The visible neighbour of ROW, or with NULL the first or last row. False if there is none. */
bool call_outline_next(struct call_outline *outline, const struct call_row *row,
                       struct call_row *out);
bool call_outline_previous(struct call_outline *outline, const struct call_row *row,
                           struct call_row *out);
