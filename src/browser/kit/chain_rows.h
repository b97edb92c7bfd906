/* Chains as a table that unfolds, a function to a row: the body of the Tree and Calls views. */
#pragma once

#include "browser/kit/format.h"
#include "browser/kit/outline.h"

/* Zeroed is empty. It cannot be moved once it is in use. */
struct chain_rows {
    struct yardstick yardstick;
    struct chains chains;
    struct chain *top; /* its children are the top rows; NULL if the function never ran */
    struct tree tree;
};

struct chain_rows_request {
    function_id function; /* NO_ID for whole stacks */
    enum call_direction direction;
    const char *search;
    const struct tree_shape *shape;
    bool unfold_all;
};

/* For a query. The yardstick must be set. */
void chain_rows_build(struct chain_rows *rows, struct scene *scene,
                      const struct chain_rows_request *request, struct job *job);
void chain_rows_deinit(struct chain_rows *rows);

/* NAME heads the names. */
void chain_rows_heading(const struct chain_rows *rows, const char *name, int width,
                        struct line *out);
/* The numbers and the name of CHAIN, with the guides and the mark of OUTLINE's NODE unless both are
 * NULL. */
void chain_rows_format(const struct chain_rows *rows, const struct chain *chain,
                       const struct outline *outline, const struct tree_node *node, int width,
                       struct line *out);
/* The cells that the indent may take on a screen of WIDTH. */
int chain_rows_indent_room(const struct chain_rows *rows, int width);
