#include "symbols/names/range_map.h"

#include "base/heap.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS, FEW_RANGES = 64 };

static void insertion_sort(struct range *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct range moved = items[i];
        size_t at = i;
        for (; at && items[at - 1].start > moved.start; at--)
            items[at] = items[at - 1];
        items[at] = moved;
    }
}

static void sort_by_digit(const struct range *from, struct range *to, size_t count, int shift)
{
    uint32_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from[i].start >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[next[(from[i].start >> shift) % DIGITS]++] = from[i];
}

void ranges_sort(range_list *ranges)
{
    uint64_t varying_bits = 0;
    bool sorted = true;
    for (size_t i = 1; i < ranges->count; i++) {
        varying_bits |= ranges->items[i].start ^ ranges->items[0].start;
        sorted &= ranges->items[i - 1].start <= ranges->items[i].start;
    }
    if (sorted)
        return;
    if (ranges->count <= FEW_RANGES) {
        insertion_sort(ranges->items, ranges->count);
        return;
    }
    struct range *spare = xreallocarray(NULL, ranges->count, sizeof *spare);
    while (varying_bits) {
        int shift = __builtin_ctzll(varying_bits);
        varying_bits &= ~((uint64_t)(DIGITS - 1) << shift);
        struct range *from = ranges->items;
        sort_by_digit(from, spare, ranges->count, shift);
        ranges->items = spare;
        spare = from;
    }
    ranges->capacity = ranges->count;
    free(spare);
}

/* The ranges that have begun form a heap, with the highest value on top. */
static bool is_higher(struct range a, struct range b)
{
    return a.value > b.value;
}

/* A search of the whole of a large map would miss the cache at most steps. */
static void index_stretches(struct range_map *map)
{
    enum { PIECES_PER_STRETCH = 2 };
    uint64_t span = map->starts[map->count - 1] - map->starts[0];
    while (span >> map->shift > map->count / PIECES_PER_STRETCH + 1)
        map->shift++;
    map->stretch_count = (span >> map->shift) + 1;
    map->first_pieces = xreallocarray(NULL, map->stretch_count + 1, sizeof *map->first_pieces);
    uint32_t piece = 0;
    for (uint64_t stretch = 0; stretch < map->stretch_count; stretch++) {
        while (piece + 1 < map->count &&
               map->starts[piece + 1] - map->starts[0] <= stretch << map->shift)
            piece++;
        map->first_pieces[stretch] = piece;
    }
    map->first_pieces[map->stretch_count] = map->count - 1;
}

void range_map_init(struct range_map *map, range_list *ranges)
{
    ranges_sort(ranges);
    size_t most = 2 * ranges->count + 1;
    *map = (struct range_map){.starts = xreallocarray(NULL, most, sizeof *map->starts),
                              .values = xreallocarray(NULL, most, sizeof *map->values)};
    range_list open = {0};
    for (size_t next = 0; next < ranges->count || open.count;) {
        uint64_t at = next < ranges->count ? ranges->items[next].start : UINT64_MAX;
        if (open.count)
            at = MIN(at, open.items[0].end);
        while (open.count && open.items[0].end <= at)
            heap_drop_first(&open, is_higher);
        for (; next < ranges->count && ranges->items[next].start == at; next++)
            if (ranges->items[next].end > at)
                heap_push(&open, is_higher, ranges->items[next]);
        uint32_t value = open.count ? open.items[0].value : NO_ID;
        if (!map->count || map->values[map->count - 1] != value) {
            map->starts[map->count] = at;
            map->values[map->count++] = value;
        }
    }
    if (map->count)
        index_stretches(map);
    vec_deinit(&open);
    vec_deinit(ranges);
}

void range_map_deinit(struct range_map *map)
{
    free(map->starts);
    free(map->values);
    free(map->first_pieces);
    *map = (struct range_map){0};
}
