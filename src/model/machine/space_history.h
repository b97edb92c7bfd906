/* Each process's address spaces over time. Most are never asked for, so a version only notes its
 * mapping, and the thread that first asks builds the space. Any number may ask while none adds. */
#pragma once

#include "model/machine/versions.h"

#include <pthread.h>

/* The kernel's space is kept among the processes', under a number that is no pid. */
enum { KERNEL_SPACE = INT32_MIN, SPACE_BUILDERS = 8 };

struct space_history {
    struct versions versions; /* by pid */
    uint32_t lineages;
    struct space_builder {
        pthread_mutex_t lock;
        struct arena arena;
    } * builders;
};

void space_history_init(struct space_history *history);
void space_history_deinit(struct space_history *history);

/* Begins a new lineage. COPIES makes its space unequal to the one in VERSION. */
void space_history_restart(struct space_history *history, int32_t pid, struct version version,
                           bool copies);
void space_history_lay(struct space_history *history, int32_t pid, struct moment moment,
                       const struct mapping *mapping);
/* VERSION, which is one of PID's or NULL, with its space and stamp. */
const struct version *space_history_built(const struct space_history *history, int32_t pid,
                                          const struct version *version);
