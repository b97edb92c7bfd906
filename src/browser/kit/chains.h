/* A call tree as the views show it: one tree, or in a diff the old and the new one laid over each
 * other. Like a call tree, it is worked out only as far as it is asked for. */
#pragma once

#include "browser/kit/function_search.h"
#include "browser/kit/sample_origin.h"
#include "browser/kit/scene.h"
#include "model/rows/call_tree.h"
#include "model/rows/diff.h"

struct chain {
    function_id function; /* NO_ID at the root */
    uint32_t depth;
    struct cost total[DIFF_SIDES], self[DIFF_SIDES]; /* outside a diff, only the new side */
    struct chain *parent;
    /* Set by chain_load: costliest first, or in a diff the most changed. */
    struct chain *children;
    uint32_t child_count;
    bool is_loaded;
    struct call_branch *branches[DIFF_SIDES];
};

/* Zeroed is empty. It cannot be moved once it is in use. */
struct chains {
    struct call_tree *trees[DIFF_SIDES];
    struct call_forest narrowed[DIFF_SIDES];
    enum call_direction direction;
    bool are_library_calls; /* through frames that the scene's stacks lack */
    struct diff_runs runs;  /* the scene's, to order the branches of a diff of sets */
    struct chain root;
    struct arena arena;
};

/* Takes the trees over; the old one may be NULL. */
void chains_init(struct chains *chains, struct call_tree *const trees[DIFF_SIDES],
                 enum call_direction direction);
/* The scene's chains from FUNCTION onward, or whole if that is NO_ID. Unless SEARCH is empty, only
 * those with a name that matches it. False if cancelled. */
bool chains_init_of_scene(struct chains *chains, struct scene *scene, function_id function,
                          enum call_direction direction, const char *search, struct job *job);
void chains_deinit(struct chains *chains);
void chain_load(struct chains *chains, struct chain *chain);

static inline bool chain_goes_on(const struct chain *chain)
{
    return chain->total[DIFF_NEW].samples > chain->self[DIFF_NEW].samples ||
           chain->total[DIFF_OLD].samples > chain->self[DIFF_OLD].samples;
}

/* Both sides together, so that a diff has room for what came and for what went. */
static inline uint64_t chain_weight(const struct chain *chain)
{
    return chain->total[DIFF_OLD].period + chain->total[DIFF_NEW].period;
}

/* Fills the empty ORIGIN with the samples along CHAIN. IS_ANCHORED: it starts where stacks do. */
void chain_describe_samples(const struct chains *chains, const struct chain *chain,
                            const struct profile *profile, bool is_anchored,
                            struct sample_origin *origin);

/* An action's handler and a view's method, for the views of whole stacks. */
struct view;
void invert_stacks(struct view *view, int value);
