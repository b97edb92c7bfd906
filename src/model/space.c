/* A persistent treap of regions, keyed by their starts. */
#include "model/space.h"

#include "base/hash.h"

#include <stdatomic.h>

struct space {
    struct region region;
    const struct space *lower, *higher;
    uint32_t priority;
    uint32_t edition; /* nodes of the edition being made are not yet shared, and may change */
};

struct editor {
    struct arena *arena;
    uint32_t edition;
};

static struct space *writable(const struct editor *editor, const struct space *node)
{
    if (node->edition == editor->edition)
        return (struct space *)node;
    struct space *copy = arena_copy(editor->arena, node, sizeof *node);
    copy->edition = editor->edition;
    return copy;
}

static const struct space *starting_below(const struct editor *editor, const struct space *node,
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

static const struct space *starting_from(const struct editor *editor, const struct space *node,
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

static const struct space *join(const struct editor *editor, const struct space *low,
                                const struct space *high)
{
    if (!low || !high)
        return low ? low : high;
    struct space *top = writable(editor, low->priority > high->priority ? low : high);
    if (low->priority > high->priority)
        top->higher = join(editor, low->higher, high);
    else
        top->lower = join(editor, low, high->lower);
    return top;
}

static const struct space *append(const struct editor *editor, const struct space *space,
                                  struct region region)
{
    if (!region.mapping || region.start >= region.end)
        return space;
    struct space *node = arena_alloc(editor->arena, sizeof *node);
    node->region = region;
    node->priority = (uint32_t)hash_u64(region.start);
    node->edition = editor->edition;
    return join(editor, space, node);
}

const struct space *space_with(const struct space *space, struct region region, struct arena *arena)
{
    static _Atomic uint32_t editions;
    if (region.start >= region.end)
        return space;
    struct editor editor = {arena, ++editions};
    const struct region *first = space_find(space, region.start);
    const struct region *last = space_find(space, region.end - 1);

    const struct space *high = starting_from(&editor, space, region.end);
    const struct space *low = starting_below(&editor, space, first ? first->start : region.start);
    if (first)
        low = append(&editor, low, (struct region){first->start, region.start, first->mapping});
    low = append(&editor, low, region);
    if (last)
        low = append(&editor, low, (struct region){region.end, last->end, last->mapping});
    return join(&editor, low, high);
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
