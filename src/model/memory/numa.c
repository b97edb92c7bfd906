#include "model/memory/numa.h"

static void read_cpu_list(struct numa_map *map, const struct numa_node *node)
{
    char *end;
    /* A list that does not rise is damaged, and could take quadratic time. */
    unsigned long next = 0;
    for (const char *at = node->cpus; at && *at; at = *end == ',' ? end + 1 : NULL) {
        unsigned long cpu = strtoul(at, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : cpu;
        for (next = MAX(next, cpu); next <= MIN(last, UINT16_MAX); next++)
            map->node_of_cpu[next] = node->id;
    }
}

void numa_map_init(struct numa_map *map, const struct recording *recording)
{
    memset(map, 0, sizeof *map);
    const struct features *features = &recording->features;
    for (size_t i = 0; i < MIN(features->numa_nodes.count, MOST_NUMA_NODES); i++)
        if (features->numa_nodes.items[i].id < MOST_NUMA_NODES)
            read_cpu_list(map, &features->numa_nodes.items[i]);
    struct cursor memory = recording_feature(recording, FEATURE_MEM_TOPOLOGY);
    cursor_u64(&memory); /* version */
    map->block_size = cursor_u64(&memory);
    for (uint64_t count = cursor_u64(&memory); count && !memory.failed; count--) {
        uint64_t node = cursor_u64(&memory);
        cursor_u64(&memory); /* the number of blocks, which the bitmap repeats */
        uint64_t bits = cursor_u64(&memory);
        uint64_t size = (bits / 64 + (bits % 64 > 0)) * 8;
        const void *bitmap = cursor_bytes(&memory, size);
        if (bitmap && node < MOST_NUMA_NODES)
            map->blocks[node] = cursor_over(bitmap, size, memory.swapped);
    }
}

uint32_t numa_node_of_memory(const struct numa_map *map, uint64_t physical_address)
{
    for (uint32_t node = 0; map->block_size && node < MOST_NUMA_NODES; node++) {
        uint64_t block = physical_address / map->block_size;
        struct cursor bitmap = map->blocks[node];
        if (bitmap.start && cursor_array(&bitmap, block / 64, 8) &&
            cursor_u64(&bitmap) >> block % 64 & 1)
            return node;
    }
    return NO_ID;
}
