/* Rows that unfold. A node's children are asked for when it is first unfolded, and the nodes in
 * view are kept as a flat array for a list to show. A tree may be built on any thread and then
 * handed to the UI thread. */
#pragma once

#include "base/arena.h"
#include "base/intern.h"
#include "base/job.h"
#include "ui/line.h"

struct tree_node {
    uint64_t key; /* tells it from its siblings, and is the same in a tree that replaces this one */
    void *item;
    uint8_t kind; /* the owner's */
    bool can_unfold;
    /* The tree's own. */
    bool is_unfolded, is_loaded;
    uint32_t depth; /* 0 for the top rows */
    uint32_t child_count;
    struct tree_node *parent, *children; /* the top rows' parent is the root */
};

struct tree {
    /* Calls tree_add for each child of NODE, which is &tree->root for the top rows. */
    void (*load)(void *context, struct tree *tree, struct tree_node *node);
    /* Optional: a key that also holds in a tree of another profile, where `key` does not. */
    uint64_t (*name)(void *context, const struct tree_node *node);
    void *context;
    struct tree_node root;
    VEC(struct tree_node *) rows;
    VEC(struct tree_node) added;
    struct arena arena; /* may also hold the items */
};

/* Which nodes of a tree are unfolded. */
struct tree_shape {
    struct intern_table paths; /* a hash of the keys that lead to each */
    bool by_name;              /* of their names instead */
};

/* Loads the top rows. The tree cannot be moved afterwards. */
void tree_init(struct tree *tree, void (*load)(void *, struct tree *, struct tree_node *),
               void *context);
void tree_deinit(struct tree *tree);
void tree_add(struct tree *tree, uint64_t key, void *item, int kind, bool can_unfold);

/* These leave `rows` as it is until tree_update_rows. */
void tree_unfold(struct tree *tree, struct tree_node *node);
void tree_fold_all(struct tree *tree);
/* Unfolds, from the top, each node that WANTED accepts. Stops early if cancelled. */
void tree_unfold_where(struct tree *tree, bool (*wanted)(void *context, struct tree_node *node),
                       struct job *job);
void tree_take_shape(struct tree *tree, const struct tree_shape *shape, struct job *job);
void tree_update_rows(struct tree *tree);

uint64_t tree_node_name(const struct tree *tree, const struct tree_node *node);
struct tree_shape tree_shape_of(const struct tree *tree, bool by_name);
struct tree_shape tree_shape_copy(const struct tree_shape *shape);
void tree_shape_deinit(struct tree_shape *shape);
/* The row of NODE, which must be in view. */
size_t tree_row_of(const struct tree *tree, const struct tree_node *node);
/* How many of the rows after ROW lie under it. */
size_t tree_rows_under(const struct tree *tree, size_t row);
/* NULL unless NODE is unfolded and has one. */
struct tree_node *tree_child_with_key(const struct tree_node *node, uint64_t key);
/* The deepest node in view on the way to where NODE lies in another tree, or NULL. */
struct tree_node *tree_counterpart(struct tree *tree, const struct tree_node *node);

static inline bool tree_node_is_last(const struct tree_node *node)
{
    return node == &node->parent->children[node->parent->child_count - 1];
}

/* Two cells for each of NODE's levels from FIRST_DEPTH down: the lines that tie it to its parents.
 */
void line_add_tree_guides(struct line *line, const struct tree_node *node, uint32_t first_depth);
/* Likewise, but without a line to NODE itself. */
void line_add_tree_stems(struct line *line, const struct tree_node *node, uint32_t first_depth);
/* "▸", "▾" or a space. */
const char *tree_node_mark(const struct tree_node *node);
