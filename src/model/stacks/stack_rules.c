#include "model/stacks/stack_rules.h"

struct fold_undo fold_push(struct fold *fold, function_id function)
{
    uint32_t id = intern_u64(&fold->functions, function);
    if (id == fold->last_level.count)
        vec_push(&fold->last_level, NO_ID);
    if (fold->depth == fold->levels.count)
        vec_push(&fold->levels, {NO_ID, NO_ID});
    uint32_t last = fold->last_level.items[id];
    bool is_on_stack = last < fold->depth && fold->levels.items[last].function == id;
    uint32_t level = is_on_stack ? last : fold->depth;
    struct fold_undo undo = {fold->depth, last, fold->levels.items[level]};
    fold->levels.items[level].function = id;
    fold->last_level.items[id] = level;
    fold->depth = level + 1;
    return undo;
}

void fold_pop(struct fold *fold, struct fold_undo undo)
{
    fold->last_level.items[fold_top(fold)->function] = undo.last_level;
    *fold_top(fold) = undo.replaced;
    fold->depth = undo.depth;
}

void fold_deinit(struct fold *fold)
{
    vec_deinit(&fold->levels);
    intern_deinit(&fold->functions);
    vec_deinit(&fold->last_level);
}
