#include "ui/tree.h"

void tree_init(struct tree *tree, void (*load)(void *, struct tree *, struct tree_node *),
               void *context)
{
    *tree = (struct tree){.load = load, .context = context, .root.can_unfold = true};
    tree_unfold(tree, &tree->root);
}

void tree_deinit(struct tree *tree)
{
    vec_deinit(&tree->rows);
    vec_deinit(&tree->added);
    arena_deinit(&tree->arena);
}

void tree_add(struct tree *tree, uint64_t key, void *item, int kind, bool can_unfold)
{
    vec_push(&tree->added, {.key = key, .item = item, .kind = kind, .can_unfold = can_unfold});
}

void tree_unfold(struct tree *tree, struct tree_node *node)
{
    if (node->can_unfold && !node->is_loaded) {
        tree->added.count = 0;
        tree->load(tree->context, tree, node);
        vec_each (child, &tree->added) {
            child->parent = node;
            child->depth = node->parent ? node->depth + 1 : 0;
        }
        node->is_loaded = true;
        node->child_count = tree->added.count;
        node->can_unfold = node->child_count > 0;
        if (node->child_count)
            node->children =
                arena_copy(&tree->arena, tree->added.items, node->child_count * sizeof *node);
    }
    node->is_unfolded = node->can_unfold;
}

/* The node after NODE in pre-order, or NULL. */
static struct tree_node *next_node(const struct tree_node *node, bool enter)
{
    if (enter && node->child_count)
        return node->children;
    while (node->parent && tree_node_is_last(node))
        node = node->parent;
    return node->parent ? (struct tree_node *)node + 1 : NULL;
}

static struct tree_node *next_in_view(const struct tree_node *node)
{
    return next_node(node, node->is_unfolded);
}

void tree_fold_all(struct tree *tree)
{
    for (struct tree_node *node = &tree->root; (node = next_node(node, true));)
        node->is_unfolded = false;
}

void tree_unfold_where(struct tree *tree, bool (*wanted)(void *context, struct tree_node *node),
                       struct job *job)
{
    for (struct tree_node *node = &tree->root; (node = next_in_view(node)) && !job_cancelled(job);)
        if (node->can_unfold && wanted(tree->context, node))
            tree_unfold(tree, node);
}

void tree_update_rows(struct tree *tree)
{
    tree->rows.count = 0;
    for (struct tree_node *node = &tree->root; (node = next_in_view(node));)
        vec_push(&tree->rows, node);
}

uint64_t tree_node_name(const struct tree *tree, const struct tree_node *node)
{
    return tree->name ? tree->name(tree->context, node) : node->key;
}

typedef VEC(uint64_t) path_hashes;

/* For a walk in pre-order: PATH holds the hashes of NODE's parents. */
static uint64_t hash_path(path_hashes *path, const struct tree *tree, const struct tree_node *node,
                          bool by_name)
{
    path->count = MIN(path->count, node->depth);
    uint64_t hash = hash_step(path->count ? *vec_last(path) : hash_seed,
                              by_name ? tree_node_name(tree, node) : node->key);
    return *vec_push(path, hash);
}

struct tree_shape tree_shape_of(const struct tree *tree, bool by_name)
{
    struct tree_shape shape = {.by_name = by_name};
    path_hashes path = {0};
    for (const struct tree_node *node = &tree->root; (node = next_in_view(node));)
        if (node->is_unfolded)
            intern_u64(&shape.paths, hash_path(&path, tree, node, by_name));
    vec_deinit(&path);
    return shape;
}

struct tree_shape tree_shape_copy(const struct tree_shape *shape)
{
    struct tree_shape copy = {.by_name = shape->by_name};
    for (uint32_t i = 0; i < shape->paths.count; i++)
        intern_u64(&copy.paths, ((const uint64_t *)shape->paths.keys)[i]);
    return copy;
}

void tree_shape_deinit(struct tree_shape *shape)
{
    intern_deinit(&shape->paths);
}

void tree_take_shape(struct tree *tree, const struct tree_shape *shape, struct job *job)
{
    path_hashes path = {0};
    for (struct tree_node *node = &tree->root;
         shape->paths.count && (node = next_in_view(node)) && !job_cancelled(job);)
        if (intern_find_u64(&shape->paths, hash_path(&path, tree, node, shape->by_name)) != NO_ID)
            tree_unfold(tree, node);
    vec_deinit(&path);
}

size_t tree_row_of(const struct tree *tree, const struct tree_node *node)
{
    for (size_t row = 0; row < tree->rows.count; row++)
        if (tree->rows.items[row] == node)
            return row;
    return 0;
}

size_t tree_rows_under(const struct tree *tree, size_t row)
{
    size_t end = row + 1;
    while (end < tree->rows.count && tree->rows.items[end]->depth > tree->rows.items[row]->depth)
        end++;
    return end - row - 1;
}

struct tree_node *tree_child_with_key(const struct tree_node *node, uint64_t key)
{
    for (uint32_t i = 0; node->is_unfolded && i < node->child_count; i++)
        if (node->children[i].key == key)
            return &node->children[i];
    return NULL;
}

struct tree_node *tree_counterpart(struct tree *tree, const struct tree_node *node)
{
    VEC(uint64_t) keys = {0};
    for (; node->parent; node = node->parent)
        vec_push(&keys, node->key);
    struct tree_node *found = &tree->root;
    for (struct tree_node *child;
         keys.count && (child = tree_child_with_key(found, keys.items[--keys.count]));)
        found = child;
    vec_deinit(&keys);
    return found->parent ? found : NULL;
}

static void add_guides(struct line *line, const struct tree_node *node, uint32_t first_depth,
                       bool reaches_node)
{
    VEC(const char *) guides = {0};
    for (const struct tree_node *at = node; at->parent && at->depth >= first_depth;
         at = at->parent) {
        if (at == node && reaches_node)
            vec_push(&guides, tree_node_is_last(at) ? "└─" : "├─");
        else
            vec_push(&guides, tree_node_is_last(at) ? "  " : "│ ");
    }
    while (guides.count)
        line_add(line, ROLE_BORDER, guides.items[--guides.count]);
    vec_deinit(&guides);
}

void line_add_tree_guides(struct line *line, const struct tree_node *node, uint32_t first_depth)
{
    add_guides(line, node, first_depth, true);
}

void line_add_tree_stems(struct line *line, const struct tree_node *node, uint32_t first_depth)
{
    add_guides(line, node, first_depth, false);
}

const char *tree_node_mark(const struct tree_node *node)
{
    if (!node->can_unfold)
        return " ";
    return node->is_unfolded ? "▾" : "▸";
}
