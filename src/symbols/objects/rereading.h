/* A recording can name one file under many paths, inodes or addresses, and each is an object that
 * reads the file for itself. Containers do so hundreds of times, and a hostile recording without
 * end. So the memory that goes to files which were read before is counted, and limited. */
#pragma once

#include "base/intern.h"

#include <pthread.h>
#include <sys/stat.h>

enum reread_part { REREAD_BINARY, REREAD_SYMBOLS, REREAD_DWARF, REREAD_PARTS };

#define MOST_REREAD_BYTES (UINT64_C(4) << 30)

struct rereading {
    pthread_mutex_t lock;
    struct intern_table seen; /* of a part, a device and an inode */
    _Atomic uint64_t bytes[REREAD_PARTS];
};

void rereading_init(struct rereading *rereading);
void rereading_deinit(struct rereading *rereading);

/* PART of FILE took BYTES of memory. The first time is free. */
void rereading_note(struct rereading *rereading, enum reread_part part, const struct stat *file,
                    uint64_t bytes);

static inline bool rereading_allows(const struct rereading *rereading, enum reread_part part)
{
    return rereading->bytes[part] <= MOST_REREAD_BYTES;
}
