/* Many allocations that never move and are freed together. Zeroed is empty. Not thread-safe. */
#pragma once

#include <stddef.h>

struct arena {
    struct arena_block *newest;
    char *next;
    size_t left, block_size;
};

/* Zeroed memory, aligned to 8 bytes. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
/* LENGTH bytes and a terminating NUL. */
char *arena_string(struct arena *arena, const char *bytes, size_t length);
void arena_deinit(struct arena *arena);
