/* A process that outlives this one however that ends, to tidy up after it. */
#pragma once

#include <stddef.h>

enum { LARGEST_HEIR_NOTE = 8192 };

struct heir_duties {
    /* In the heir, which has a copy of the memory as it was at the start, and no open files. */
    void (*take_note)(void *context, const void *note, size_t size);
    void (*inherit)(void *context); /* once the descriptor is closed, or we have ended */
    void *context;
};

/* A descriptor for the notes, or -1. */
int heir_start(struct heir_duties duties);
void heir_tell(int heir, const void *note, size_t size);
