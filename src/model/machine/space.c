/* A persistent treap of regions, keyed by their starts. */
#include "model/machine/space.h"

#include "base/hash.h"

struct space {
    struct region region;
    const struct space *lower, *higher;
};

static uint64_t priority(const struct space *node)
{
    return hash_u64(node->region.start);
}

static struct space *add_node(struct space_editor *editor, struct space content)
{
    struct space *node = arena_alloc(editor->arena, sizeof content);
    *node = content;
    if ((uintptr_t)node != editor->fresh_end)
        editor->fresh_start = (uintptr_t)node;
    editor->fresh_end = (uintptr_t)(node + 1);
    return node;
}

static struct space *writable(struct space_editor *editor, const struct space *node)
{
    bool is_fresh = (uintptr_t)node >= editor->fresh_start && (uintptr_t)node < editor->fresh_end;
    return is_fresh ? (struct space *)node : add_node(editor, *node);
}

/* Into the regions that start below LIMIT, and the rest. */
static void split(struct space_editor *editor, const struct space *node, uint64_t limit,
                  const struct space **low, const struct space **high)
{
    while (node) {
        struct space *copy = writable(editor, node);
        if (copy->region.start < limit) {
            *low = copy;
            low = &copy->higher;
            node = *low;
        } else {
            *high = copy;
            high = &copy->lower;
            node = *high;
        }
    }
    *low = *high = NULL;
}

static const struct space *join(struct space_editor *editor, const struct space *low,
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

static const struct space *append(struct space_editor *editor, const struct space *space,
                                  struct region region)
{
    if (!region.mapping || region.start >= region.end)
        return space;
    return join(editor, space, add_node(editor, (struct space){.region = region}));
}

/* SPACE holds all that REGION overlaps. */
static const struct space *cut_in(struct space_editor *editor, const struct space *space,
                                  struct region region)
{
    const struct region *first = space_find(space, region.start);
    const struct region *last = space_find(space, region.end - 1);
    const struct space *low, *hidden, *high;
    split(editor, space, first ? first->start : region.start, &low, &high);
    split(editor, high, region.end, &hidden, &high);
    if (first)
        low = append(editor, low, (struct region){first->start, region.start, first->mapping});
    low = append(editor, low, region);
    if (last)
        low = append(editor, low, (struct region){region.end, last->end, last->mapping});
    return join(editor, low, high);
}

/* Only the subtree under the highest node that REGION overlaps is taken apart. */
static const struct space *lay_over(struct space_editor *editor, const struct space *node,
                                    struct region region)
{
    if (!node)
        return append(editor, NULL, region);
    bool is_lower = region.end <= node->region.start;
    if (!is_lower && region.start < node->region.end)
        return cut_in(editor, node, region);
    const struct space *child = lay_over(editor, is_lower ? node->lower : node->higher, region);
    bool rises = child && priority(child) > priority(node);
    struct space *copy = writable(editor, node);
    *(is_lower ? &copy->lower : &copy->higher) = rises ? NULL : child;
    return !rises ? copy : is_lower ? join(editor, child, copy) : join(editor, copy, child);
}

const struct space *space_with(const struct space *space, struct region region,
                               struct space_editor *editor)
{
    return region.start < region.end ? lay_over(editor, space, region) : space;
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
