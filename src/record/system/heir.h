/* A process that outlives this one however that ends, to tidy up after it. */
#pragma once

#include <sys/types.h>

enum { LARGEST_HEIR_NOTE = 8192 };

struct heir_duties {
    /* In the heir, which has a copy of the memory as it was at the start, and no open files. */
    void (*take_note)(void *context, const void *note, size_t size);
    void (*inherit)(void *context); /* at heir_finish, or once we have ended */
    void *context;
};

/* Zeroed, there is none. */
struct heir {
    pid_t pid;
    int notes;
};

struct heir heir_start(struct heir_duties duties);
void heir_tell(struct heir heir, const void *note, size_t size);
/* Waits until it has inherited, so a long duty must fork. */
void heir_finish(struct heir heir);
