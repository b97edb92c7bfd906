/* Memory samples counted by what happened to them, in the classes of `perf c2c`. A HITM is a load
 * that found its line modified in another core's cache: the mark of a contended line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum access_class {
    ACCESS_ANY,
    ACCESS_LOCKED,
    ACCESS_BLOCKED_BY_DATA,
    ACCESS_BLOCKED_BY_ADDRESS,
    ACCESS_UNMAPPED,
    ACCESS_UNKNOWN, /* neither a load nor a store */

    LOAD_ANY,
    LOAD_NO_ADDRESS,
    LOAD_UNCACHED,
    LOAD_IO,
    LOAD_MISS,
    LOAD_FILL_BUFFER,
    LOAD_L1,
    LOAD_L2,
    LOAD_LAST_LEVEL,
    LOAD_REMOTE_CACHE,
    LOAD_LOCAL_HITM,
    LOAD_REMOTE_HITM,
    LOAD_LOCAL_PEER,
    LOAD_REMOTE_PEER,
    LOAD_LOCAL_RAM,
    LOAD_REMOTE_RAM,
    LOAD_EXCLUSIVE,
    LOAD_SHARED,

    STORE_ANY,
    STORE_NO_ADDRESS,
    STORE_UNCACHED,
    STORE_L1_HIT,
    STORE_L1_MISS,
    STORE_NO_LEVEL,
    ACCESS_CLASSES
};

/* One bit for each class. */
typedef uint32_t access_set;
#define ACCESS(class) ((access_set)1 << (class))

#define LOADS_HITM (ACCESS(LOAD_LOCAL_HITM) | ACCESS(LOAD_REMOTE_HITM))
#define LOADS_PEER (ACCESS(LOAD_LOCAL_PEER) | ACCESS(LOAD_REMOTE_PEER))
#define LOADS_BEYOND_LAST_LEVEL                                                                    \
    (ACCESS(LOAD_REMOTE_CACHE) | ACCESS(LOAD_REMOTE_HITM) | ACCESS(LOAD_LOCAL_RAM) |               \
     ACCESS(LOAD_REMOTE_RAM))
#define LOADS_SERVED                                                                               \
    (ACCESS(LOAD_FILL_BUFFER) | ACCESS(LOAD_L1) | ACCESS(LOAD_L2) | ACCESS(LOAD_LAST_LEVEL) |      \
     ACCESS(LOAD_LOCAL_HITM) | LOADS_BEYOND_LAST_LEVEL)
#define STORES_SERVED (ACCESS(STORE_L1_HIT) | ACCESS(STORE_L1_MISS) | ACCESS(STORE_NO_LEVEL))

access_set classify_access(uint64_t data_source, uint64_t address, bool mapped);

/* Zeroed is empty. A load's weight goes to one class: a HITM, else a peer hit, else LOAD_ANY. */
struct access_counts {
    uint32_t samples[ACCESS_CLASSES];
    struct {
        uint64_t sum;
        uint32_t count;
    } weights[5];
};

void access_counts_add(struct access_counts *counts, access_set classes, uint64_t weight);
/* The sum over CLASSES. */
uint64_t access_count(const struct access_counts *counts, access_set classes);
/* The mean weight of the loads whose weight went to one of CLASSES, or 0. */
double access_latency(const struct access_counts *counts, access_set classes);
