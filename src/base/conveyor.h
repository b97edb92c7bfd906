/* Hands items to a second thread, which takes them in order while the first makes the next. Items
 * lie in a ring of the caller's, and are known by their slots. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct conveyor {
    size_t slot_count;
    void (*take)(void *context, size_t slot);
    void *context;
    /* Private. */
    atomic_size_t handed;
    sem_t full, empty;
    pthread_t thread;
};

/* False if no thread can start. The first item goes into slot 0. */
bool conveyor_start(struct conveyor *conveyor);
/* Hands an item over, and waits until the slot of the next is free. Returns that. */
size_t conveyor_hand_over(struct conveyor *conveyor);
/* Waits until all are taken. */
void conveyor_stop(struct conveyor *conveyor);
