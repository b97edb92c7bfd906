#include "symbols/names/range_map.h"

#include "../unit.h"

static uint32_t highest_covering(const struct range *ranges, size_t count, uint64_t address)
{
    uint32_t best = NO_ID;
    for (size_t i = 0; i < count; i++)
        if (ranges[i].start <= address && address < ranges[i].end &&
            (best == NO_ID || ranges[i].value > best))
            best = ranges[i].value;
    return best;
}

UNIT_TEST(range_map_agrees_with_a_search_of_every_range)
{
    enum { MOST = 300, SPAN = 5000 };
    static const uint64_t bases[] = {0, 0x7ffffffffc00, UINT64_MAX - 2 * SPAN};
    unsigned seed = 1;
    for (size_t count = 0; count <= MOST; count += 20) {
        struct range ranges[MOST];
        range_list list = {0};
        uint64_t base = bases[count % ARRAY_SIZE(bases)];
        for (size_t i = 0; i < count; i++) {
            uint64_t start = base + rand_r(&seed) % SPAN;
            ranges[i] = *vec_push(&list, (struct range){start, start + rand_r(&seed) % 100, i});
        }
        struct range_map map;
        range_map_init(&map, &list);
        for (uint64_t address = base - 2; address != base + SPAN + 100; address++)
            assert_int_equal(range_map_find(&map, address),
                             highest_covering(ranges, count, address));
        range_map_deinit(&map);
    }
}
