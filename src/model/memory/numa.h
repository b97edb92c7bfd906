/* Which NUMA node a CPU or a physical address belongs to, by the recording's header. */
#pragma once

#include "base/intern.h"
#include "perfdata/recording.h"

enum { MOST_NUMA_NODES = 64 };

struct numa_map {
    uint8_t node_of_cpu[UINT16_MAX + 1]; /* 0 where unknown */
    uint64_t block_size;
    struct cursor blocks[MOST_NUMA_NODES]; /* a bitmap for each node */
};

void numa_map_init(struct numa_map *map, const struct recording *recording);
/* NO_ID if unknown. */
uint32_t numa_node_of_memory(const struct numa_map *map, uint64_t physical_address);
