/* Callers or callees, merged and sorted, and worked out only as far as they are unfolded. Every
 * callchain display is one of these: a row's chains, and the Tree, Calls and Flame views.
 *
 * The root stands for nothing and holds the total; its children are the chains' first frames. So in
 * the tree of a function, that function is the root's only child. One thread at a time may use a
 * tree; several trees may be made from one forest or hists at once. */
#pragma once

#include "model/rows/hists.h"

struct call_tree;

enum call_direction { TOWARD_CALLEES, TOWARD_CALLERS };

struct call_branch {
    frame_id frame; /* NO_ID at the root */
    function_id function;
    uint32_t depth;    /* 0 at the root */
    struct cost total; /* of the chains through here */
    struct cost self;  /* of those that end here */
    struct call_branch *parent;
    uintptr_t mark; /* the caller's own, such as whether it is unfolded; starts as 0 */
    /* Private. */
    struct call_branch *children;
    uint32_t child_count;
    struct call_cursor *cursors;
    uint32_t cursor_count;
    uint32_t sheddings; /* of its tree, when it got its cursors */
    uint64_t group;
};

enum row_chains {
    ROW_SELF,     /* the whole stacks of the samples taken in the row */
    ROW_CHILDREN, /* from the row's frame onward, for every sample that passes through it */
    ROW_AS_PERF,  /* whole stacks for its own samples, and from its frame onward for the others */
};

/* Whole stacks: top-down toward callees, bottom-up toward callers. */
struct call_tree *call_tree_of_forest(const struct call_forest *forest,
                                      enum call_direction direction);
/* From a function onward, counting each sample once. Recursion lies within the function: its
 * callers are those of its outermost frame, and its callees and Self those of its innermost. */
struct call_tree *call_tree_of_function(const struct call_forest *forest, function_id function,
                                        enum call_direction direction);
/* HISTS must have callchains. STEP is the frame key that tells frames apart: NULL or symbol_key, or
 * with by_address, srcline_key or address_key. */
struct call_tree *call_tree_of_row(const struct hists *hists, const struct hist_entry *row,
                                   size_t series, enum row_chains chains,
                                   enum call_direction direction, const struct sort_key *step);
void call_tree_destroy(struct call_tree *tree);

/* Frees what only further unfolding needs, which then takes longer at first. */
void call_tree_shed(struct call_tree *tree);

struct call_branch *call_tree_root(struct call_tree *tree);
/* An array that lasts as long as the tree: costliest first, then by name. */
struct call_branch *call_tree_children(struct call_tree *tree, struct call_branch *branch,
                                       size_t *count);

/* Writes up to MOST functions that all of BRANCH's chains run straight through, and returns how
 * many. Unlike unfolding, it keeps nothing. */
size_t call_tree_run(struct call_tree *tree, const struct call_branch *branch,
                     function_id *functions, size_t most);

static inline bool call_branch_has_children(const struct call_branch *branch)
{
    return branch->total.samples > branch->self.samples;
}
