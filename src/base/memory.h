/* Allocation that cannot fail: exhausted memory ends the program with a message. Sizes that
 * come from input must be checked against the input's own size before they get here. */
#pragma once

#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
/* For a parameter that a table's signature demands. */
#define UNUSED __attribute__((unused))

void *xmalloc(size_t size) __attribute__((malloc, returns_nonnull));
/* ALIGNMENT is a power of two. */
void *xmalloc_aligned(size_t alignment, size_t size) __attribute__((malloc, returns_nonnull));
void *xcalloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *xreallocarray(void *old, size_t count, size_t size) __attribute__((returns_nonnull));
/* libiberty calls these names too. With this one defined, its own allocator stays unlinked. */
void *xrealloc(void *old, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *string) __attribute__((malloc, returns_nonnull));
char *xstrndup(const char *string, size_t length) __attribute__((malloc, returns_nonnull));
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* COUNT zeroed elements of TYPE. */
#define NEW(type, count) ((type *)xcalloc(count, sizeof(type)))

/* Gives back the whole pages within a part of a block. What they held is lost. */
void memory_discard(void *bytes, size_t size);

_Noreturn void out_of_memory(void);

/* For each new thread: has the heap that it will use grow in huge pages. */
void memory_prepare_heap(void);
