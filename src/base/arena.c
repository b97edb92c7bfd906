#include "base/arena.h"

#include "base/vec.h"

#include <stdint.h>
#include <string.h>

enum { FIRST_BLOCK = 1 << 10, LARGEST_BLOCK = 1 << 20 };

struct arena_block {
    struct arena_block *older;
    uint64_t bytes[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        out_of_memory();
    size = roundup(size, 8);
    if (size > arena->left || !arena->next) {
        arena->block_size = MIN(2 * arena->block_size + FIRST_BLOCK, LARGEST_BLOCK);
        arena->left = MAX(size, arena->block_size);
        struct arena_block *block = xcalloc(1, sizeof *block + arena->left);
        block->older = arena->newest;
        arena->newest = block;
        arena->next = (char *)block->bytes;
    }
    void *memory = arena->next;
    arena->next += size;
    arena->left -= size;
    return memory;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(struct arena *arena, const char *bytes, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, bytes, length) : copy;
}

void arena_deinit(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}
