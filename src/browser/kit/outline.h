/* A list of rows that unfold, with the keys that go with it. A view whose `list` method returns an
 * outline's list can name fold_actions and outline_move in its class. */
#pragma once

#include "browser/kit/browser.h"
#include "browser/kit/chains.h"
#include "ui/tree.h"

/* What unfolding everything leaves folded, as a share of the total. */
#define UNFOLD_ALL_SHARE 0.005

enum node_kind {
    NODE_CHAIN, /* its item is a `struct chain` */
    NODE_RUN,   /* likewise, for a frame that all its parent's chains go through */
    NODE_ROW,   /* a `struct hist_entry` */
};

/* How an outline stood in an earlier profile. Zeroed is none. */
struct outline_place {
    struct tree_shape shape;
    VEC(uint64_t) path; /* the names from the cursor's row up */
};

struct outline {
    struct list list; /* its context is the outline */
    struct view *view;
    struct tree *tree; /* of the view's last answer, or NULL */
    /* Starts a query that unfolds all that is worth it, since that can take long. */
    void (*unfold_all)(struct view *view);
    uint32_t first_depth;       /* the levels above it are left out of the indent */
    struct outline_place place; /* for the next tree, while there is none */
};

/* The first members of a view that is one outline. */
#define OUTLINE_VIEW                                                                               \
    struct view view;                                                                              \
    struct outline outline

extern const struct action_table fold_actions;

/* The `create` and `list` of a view of SIZE that starts with OUTLINE_VIEW, and the end of its
 * `destroy`. */
struct view *outline_view_create(size_t size, const struct list_class *class,
                                 void (*unfold_all)(struct view *view));
struct list *outline_view_list(struct view *view);
void outline_view_free(struct view *view);

void outline_init(struct outline *outline, struct view *view, const struct list_class *class,
                  void (*unfold_all)(struct view *view));
/* For a list_class. */
size_t outline_count(void *outline);
/* The node under the cursor, or NULL. */
struct tree_node *outline_node(const struct outline *outline);
struct tree_shape outline_shape(const struct outline *outline);
/* Shows TREE, unfolded like the one before and with the cursor in the same place. False if that
 * place is gone; the cursor is then at the top. */
bool outline_replace(struct outline *outline, struct tree *tree);
/* For `migrate`: forgets its tree, but keeps the folds and the cursor by their
 * names. Deinit the place when the view goes. */
void outline_let_go(struct outline *outline);
void outline_place_deinit(struct outline_place *place);
/* Whether the cursor of its place was on a chain of the selected function. */
bool outline_was_on_selected(const struct outline *outline);
/* NULL unless LIST is an outline's. */
struct outline *outline_of_list(struct list *list);
/* Unfolds the way to NODE and puts the cursor on it. */
void outline_go_to(struct outline *outline, struct tree_node *node);
/* Right unfolds and Left folds, unless the list scrolls sideways. */
bool outline_move(struct view *view, enum movement movement);
/* Keeps the cursor's indent within WIDTH cells. */
void outline_fit_indent(struct outline *outline, int width);
