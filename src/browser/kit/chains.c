#include "browser/kit/chains.h"

#include "browser/kit/browser.h"

#include <math.h>

static void take_branch(struct chain *chain, enum diff_side side, struct call_branch *branch)
{
    chain->branches[side] = branch;
    chain->function = branch->function;
    chain->depth = branch->depth;
    chain->total[side] = branch->total;
    chain->self[side] = branch->self;
}

void chains_init(struct chains *chains, struct call_tree *const trees[DIFF_SIDES],
                 enum call_direction direction)
{
    chains->direction = direction;
    for (int side = 0; side < DIFF_SIDES; side++)
        if ((chains->trees[side] = trees[side]))
            take_branch(&chains->root, side, call_tree_root(trees[side]));
    chains->root.function = NO_ID;
}

bool chains_init_of_scene(struct chains *chains, struct scene *scene, function_id function,
                          enum call_direction direction, const char *search, struct job *job)
{
    struct call_tree *trees[DIFF_SIDES] = {0};
    struct function_search names;
    function_search_init(&names, scene->profile, search);
    for (int side = scene->is_diff ? DIFF_OLD : DIFF_NEW; side < DIFF_SIDES; side++) {
        const struct call_forest *forest = scene_forest(scene, side == DIFF_OLD, job);
        if (!forest)
            break;
        if (*search) {
            chains->narrowed[side] = function_search_narrow(&names, forest);
            forest = &chains->narrowed[side];
        }
        trees[side] = function == NO_ID ? call_tree_of_forest(forest, direction)
                                        : call_tree_of_function(forest, function, direction);
    }
    function_search_deinit(&names);
    chains->runs = scene->runs;
    chains_init(chains, trees, direction);
    return trees[DIFF_NEW];
}

void chains_deinit(struct chains *chains)
{
    for (int side = 0; side < DIFF_SIDES; side++) {
        if (chains->trees[side])
            call_tree_destroy(chains->trees[side]);
        free(chains->narrowed[side].nodes);
    }
    arena_deinit(&chains->arena);
}

static double change_of(const struct diff_runs *runs, const struct chain *chain)
{
    return fabs((double)diff_mean(runs, DIFF_NEW, chain->total[DIFF_NEW].period) -
                (double)diff_mean(runs, DIFF_OLD, chain->total[DIFF_OLD].period));
}

/* Equals keep the order of their own tree, whose branches lie in one array. */
static int by_change(const void *left, const void *right, void *runs)
{
    const struct chain *a = left;
    const struct chain *b = right;
    int order = COMPARE(change_of(runs, b), change_of(runs, a));
    for (int side = DIFF_NEW; !order && side >= DIFF_OLD; side--)
        order = COMPARE((uintptr_t)a->branches[side] - 1, (uintptr_t)b->branches[side] - 1);
    return order;
}

void chain_load(struct chains *chains, struct chain *chain)
{
    if (chain->is_loaded)
        return;
    chain->is_loaded = true;
    struct call_branch *branches[DIFF_SIDES] = {0};
    size_t counts[DIFF_SIDES] = {0};
    for (int side = 0; side < DIFF_SIDES; side++)
        if (chain->branches[side])
            branches[side] =
                call_tree_children(chains->trees[side], chain->branches[side], &counts[side]);
    size_t most = counts[DIFF_OLD] + counts[DIFF_NEW];
    if (!most)
        return;
    chain->children = arena_alloc(&chains->arena, most * sizeof *chain);
    struct intern_table places = {0};
    for (int side = 0; side < DIFF_SIDES; side++) {
        for (size_t i = 0; i < counts[side]; i++) {
            uint32_t place = counts[DIFF_OLD] ? intern_u64(&places, branches[side][i].function) : i;
            take_branch(&chain->children[place], side, &branches[side][i]);
            chain->children[place].parent = chain;
            chain->child_count = MAX(chain->child_count, place + 1);
        }
    }
    if (counts[DIFF_OLD])
        qsort_r(chain->children, chain->child_count, sizeof *chain, by_change, &chains->runs);
    intern_deinit(&places);
}

void chain_describe_samples(const struct chains *chains, const struct chain *chain,
                            const struct profile *profile, bool is_anchored,
                            struct sample_origin *origin)
{
    if (!chain->parent)
        return;
    bool is_outward = chains->direction == TOWARD_CALLERS;
    vec_reserve(&origin->path, chain->depth);
    origin->path.count = chain->depth;
    for (const struct chain *at = chain; at->parent; at = at->parent)
        origin->path.items[is_outward ? chain->depth - at->depth : at->depth - 1] = at->function;
    origin->from_root = is_anchored && !is_outward;
    origin->to_leaf = is_anchored && is_outward;

    struct text *out = &origin->description;
    text_append(out, "through ");
    function_label(profile_function(profile, origin->path.items[0]), out);
    if (chain->depth > 1) {
        text_append(out, chain->depth > 2 ? " → … → " : " → ");
        function_label(profile_function(profile, *vec_last(&origin->path)), out);
    }
}

void invert_stacks(struct view *view, int value UNUSED)
{
    view->browser->question.bottom_up ^= true;
    view->class->refresh(view);
}
