/* A set of CPUs, which perf writes as a list, a mask or a range. */
#include "perfdata/store.h"

#include <pthread.h>

enum { CPU_MAP_LIST, CPU_MAP_MASK, CPU_MAP_RANGE };

/* Ranges of CPUs point into this, so that a few bytes of input cannot claim much memory. */
static uint16_t every_cpu[UINT16_MAX + 1];

static void list_every_cpu(void)
{
    for (size_t i = 0; i < ARRAY_SIZE(every_cpu); i++)
        every_cpu[i] = (uint16_t)(i - 1);
}

uint32_t cpu_map_expand(struct cursor map, uint16_t *cpus)
{
    struct cursor *in = &map;
    uint16_t form = cursor_u16(in), items = cursor_u16(in);
    uint32_t count = 0;
    if (form == CPU_MAP_LIST) {
        for (; count < items && cursor_left(in) >= sizeof *cpus; count++) {
            uint16_t cpu = cursor_u16(in);
            if (cpus)
                cpus[count] = cpu;
        }
    } else if (form == CPU_MAP_MASK) {
        unsigned bits = cursor_u16(in) == sizeof(uint32_t) ? 32 : 64;
        cursor_bytes(in, bits == 64 ? 4 : 0);
        for (unsigned base = 0; base < items * bits && base < UINT16_MAX; base += bits)
            for (uint64_t word = bits == 64 ? cursor_u64(in) : cursor_u32(in); word;
                 word &= word - 1, count++)
                if (cpus)
                    cpus[count] = (uint16_t)(base + __builtin_ctzll(word));
    }
    return count;
}

const uint16_t *cpu_map_read(struct cursor map, const uint16_t *expanded, uint32_t *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    *count = cpu_map_expand(map, NULL);
    if (cursor_u16(&map) != CPU_MAP_RANGE)
        return expanded;
    pthread_once(&once, list_every_cpu);
    bool any = cursor_u8(&map);
    cursor_u8(&map);
    uint16_t first = cursor_u16(&map), last = cursor_u16(&map);
    bool empty = first > last || last == UINT16_MAX;
    any = any && (empty || !first);
    *count = any + (empty ? 0 : last - first + 1U);
    return any || empty ? every_cpu : &every_cpu[first + 1];
}
