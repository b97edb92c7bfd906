/* A persistent treap of regions, keyed by their starts. */
#include "model/machine/space.h"

#include "base/hash.h"

struct space {
    struct region region;
    const struct space *lower, *higher;
};

/* The nodes made for the present version are not yet shared, and may change. They lie in a row. */
struct editor {
    struct arena *arena;
    uintptr_t fresh_start, fresh_end;
};

static uint64_t priority(const struct space *node)
{
    return hash_u64(node->region.start);
}

static struct space *add_node(struct editor *editor, struct space content)
{
    struct space *node = arena_alloc(editor->arena, sizeof content);
    *node = content;
    if ((uintptr_t)node != editor->fresh_end)
        editor->fresh_start = (uintptr_t)node;
    editor->fresh_end = (uintptr_t)(node + 1);
    return node;
}

static struct space *writable(struct editor *editor, const struct space *node)
{
    bool is_fresh = (uintptr_t)node >= editor->fresh_start && (uintptr_t)node < editor->fresh_end;
    return is_fresh ? (struct space *)node : add_node(editor, *node);
}

static const struct space *starting_below(struct editor *editor, const struct space *node,
                                          uint64_t limit)
{
    while (node && node->region.start >= limit)
        node = node->lower;
    if (!node)
        return NULL;
    const struct space *higher = starting_below(editor, node->higher, limit);
    if (higher == node->higher)
        return node;
    struct space *copy = writable(editor, node);
    copy->higher = higher;
    return copy;
}

static const struct space *starting_from(struct editor *editor, const struct space *node,
                                         uint64_t limit)
{
    while (node && node->region.start < limit)
        node = node->higher;
    if (!node)
        return NULL;
    const struct space *lower = starting_from(editor, node->lower, limit);
    if (lower == node->lower)
        return node;
    struct space *copy = writable(editor, node);
    copy->lower = lower;
    return copy;
}

static const struct space *join(struct editor *editor, const struct space *low,
                                const struct space *high)
{
    if (!low || !high)
        return low ? low : high;
    bool low_on_top = priority(low) > priority(high);
    struct space *top = writable(editor, low_on_top ? low : high);
    if (low_on_top)
        top->higher = join(editor, low->higher, high);
    else
        top->lower = join(editor, low, high->lower);
    return top;
}

static const struct space *append(struct editor *editor, const struct space *space,
                                  struct region region)
{
    if (!region.mapping || region.start >= region.end)
        return space;
    return join(editor, space, add_node(editor, (struct space){.region = region}));
}

/* SPACE holds all that REGION overlaps. */
static const struct space *cut_in(struct editor *editor, const struct space *space,
                                  struct region region)
{
    const struct region *first = space_find(space, region.start);
    const struct region *last = space_find(space, region.end - 1);
    const struct space *high = starting_from(editor, space, region.end);
    const struct space *low = starting_below(editor, space, first ? first->start : region.start);
    if (first)
        low = append(editor, low, (struct region){first->start, region.start, first->mapping});
    low = append(editor, low, region);
    if (last)
        low = append(editor, low, (struct region){region.end, last->end, last->mapping});
    return join(editor, low, high);
}

/* Only the subtree under the highest node that REGION overlaps is taken apart. */
static const struct space *lay_over(struct editor *editor, const struct space *node,
                                    struct region region)
{
    if (!node)
        return append(editor, NULL, region);
    bool is_lower = region.end <= node->region.start;
    if (!is_lower && region.start < node->region.end)
        return cut_in(editor, node, region);
    const struct space *child = lay_over(editor, is_lower ? node->lower : node->higher, region);
    bool rises = child && priority(child) > priority(node);
    struct space *copy = add_node(editor, *node);
    *(is_lower ? &copy->lower : &copy->higher) = rises ? NULL : child;
    return !rises ? copy : is_lower ? join(editor, child, copy) : join(editor, copy, child);
}

const struct space *space_with(const struct space *space, struct region region, struct arena *arena)
{
    struct editor editor = {.arena = arena};
    return region.start < region.end ? lay_over(&editor, space, region) : space;
}

const struct region *space_find(const struct space *space, uint64_t address)
{
    while (space && (address < space->region.start || address >= space->region.end))
        space = address < space->region.start ? space->lower : space->higher;
    return space ? &space->region : NULL;
}

const struct region *space_next(const struct space *space, uint64_t address)
{
    const struct region *next = NULL;
    while (space) {
        if (space->region.end > address)
            next = &space->region;
        space = space->region.end > address ? space->lower : space->higher;
    }
    return next;
}

bool space_each(const struct space *space, bool (*visit)(void *context, const struct region *),
                void *context)
{
    for (; space; space = space->higher) {
        __builtin_prefetch(space->higher);
        __builtin_prefetch(&space->region.mapping->absolute);
        if (!space_each(space->lower, visit, context) || !visit(context, &space->region))
            return false;
    }
    return true;
}
