#include "base/memory.h"

#include "base/error.h"
#include "base/reserve.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20,
    HEAP = 64 << 20, /* the size and alignment of those that glibc makes for threads */
    /* A huge page must lie in what is writable already. With a whole heap, none would be freed. */
    HEAP_STEP = HEAP / 4 * 3,
    KEPT_HEAP = 32 << 20,
    SMALLEST_WATCHED = 32 << 10,
    LARGEST_IN_HEAP = 16 << 20,  /* that the heap grows for: larger ones leave large holes */
    LIMIT_FOR_AN_ARENA = 1 << 30 /* each thread's own takes 64 MiB of addresses at once */
};

static _Thread_local bool grows_by_heaps;

void out_of_memory(void)
{
    fatal("out of memory; raise the limit, or open a shorter recording");
}

static void *checked(void *memory)
{
    if (!memory)
        out_of_memory();
    return memory;
}

#define INSIST(allocation) ((allocation) ?: (reserve_give_up(), checked(allocation)))

/* Faults on small pages would take a fifth of a short run, and large tables are probed at random,
 * which they make much slower. A heap is advised whole, when a block turns up in a new part of it.
 */
static void *with_huge_pages(void *memory, size_t size)
{
    static _Thread_local uintptr_t last_part;
    uintptr_t address = (uintptr_t)memory;
    if (size >= HUGE_PAGE) {
        size_t before = address % (size_t)getpagesize();
        madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
    }
    if (grows_by_heaps && size >= SMALLEST_WATCHED && size < LARGEST_IN_HEAP &&
        address / (HEAP / 4) != last_part) {
        last_part = address / (HEAP / 4);
        madvise((char *)memory - address % HEAP, HEAP, MADV_HUGEPAGE);
    }
    return memory;
}

/* Under a limit, no room is taken before its time. */
void memory_prepare_heap(void)
{
    size_t limit = memory_limit();
    if (limit != SIZE_MAX)
        mallopt(M_ARENA_MAX, (int)MIN(1 + limit / LIMIT_FOR_AN_ARENA, MAX_WORKERS));
    grows_by_heaps = limit == SIZE_MAX && mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP) == 1 &&
                     mallopt(M_TRIM_THRESHOLD, KEPT_HEAP) == 1 &&
                     mallopt(M_TOP_PAD, HEAP_STEP) == 1;
    free(xreallocarray(NULL, SMALLEST_WATCHED, 1));
}

void memory_discard(void *bytes, size_t size)
{
    size_t page = (size_t)getpagesize(), before = -(uintptr_t)bytes % page;
    if (size >= before + page)
        madvise((char *)bytes + before, (size - before) / page * page, MADV_DONTNEED);
}

void *xmalloc(size_t size)
{
    return INSIST(malloc(size ? size : 1));
}

void *xmalloc_aligned(size_t alignment, size_t size)
{
    return with_huge_pages(INSIST(aligned_alloc(alignment, roundup(size ?: 1, alignment))), size);
}

void *xcalloc(size_t count, size_t size)
{
    return with_huge_pages(INSIST(calloc(count ? count : 1, size ? size : 1)), count * size);
}

void *xreallocarray(void *old, size_t count, size_t size)
{
    void *memory = INSIST(reallocarray(old, count ? count : 1, size ? size : 1));
    return with_huge_pages(memory, count * size);
}

void *xrealloc(void *old, size_t size)
{
    return xreallocarray(old, size, 1);
}

char *xstrdup(const char *string)
{
    return INSIST(strdup(string));
}

char *xstrndup(const char *string, size_t length)
{
    return INSIST(strndup(string, length));
}

static __attribute__((format(printf, 1, 0))) char *print_anew(const char *format, va_list arguments)
{
    char *string;
    va_list copy;
    va_copy(copy, arguments);
    int length = vasprintf(&string, format, copy);
    va_end(copy);
    return length < 0 ? NULL : string;
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = INSIST(print_anew(format, arguments));
    va_end(arguments);
    return string;
}
