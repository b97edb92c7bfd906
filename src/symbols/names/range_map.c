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

/* Half of a start, and the range's place. These are a third the size of the ranges. */
struct sort_item {
    uint32_t key, index;
};

static void sort_by_digit(const struct sort_item *from, struct sort_item *to, size_t count,
                          int shift)
{
    uint32_t next[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(from[i].key >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[next[(from[i].key >> shift) % DIGITS]++] = from[i];
}

/* The ranges' places in sorted order, for the caller to free. */
static struct sort_item *order_of(const range_list *ranges, uint64_t varying_bits)
{
    size_t count = ranges->count;
    struct sort_item *items = xreallocarray(NULL, count, sizeof *items);
    struct sort_item *spare = xreallocarray(NULL, count, sizeof *spare);
    for (uint32_t i = 0; i < count; i++)
        items[i].index = i;
    while (varying_bits) {
        int lowest = __builtin_ctzll(varying_bits);
        for (size_t i = 0; i < count; i++)
            items[i].key = (uint32_t)(ranges->items[items[i].index].start >> lowest);
        for (uint32_t left = (uint32_t)(varying_bits >> lowest); left;) {
            int shift = __builtin_ctz(left);
            left &= ~((DIGITS - 1U) << shift);
            struct sort_item *from = items;
            sort_by_digit(from, spare, count, shift);
            items = spare;
            spare = from;
        }
        varying_bits &= ~((uint64_t)UINT32_MAX << lowest);
    }
    free(spare);
    return items;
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
    struct sort_item *order = order_of(ranges, varying_bits);
    struct range *items = xreallocarray(NULL, ranges->count, sizeof *items);
    for (size_t i = 0; i < ranges->count; i++)
        items[i] = ranges->items[order[i].index];
    free(order);
    free(ranges->items);
    *ranges = (range_list){items, ranges->count, ranges->count};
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
    uint64_t first = map->starts[0], span = map->starts[map->count - 1] - first;
    unsigned shift = 0;
    while (span >> shift > map->count / PIECES_PER_STRETCH + 1)
        shift++;
    size_t count = (span >> shift) + 1;
    /* Each piece is noted in the first stretch that begins at or after its start. Unlike a walk
     * through both in step, this has no branch to mispredict. */
    uint32_t *pieces = NEW(uint32_t, count + 1);
    for (uint32_t piece = 1; piece < map->count; piece++)
        pieces[((map->starts[piece] - first - 1) >> shift) + 1] = piece;
    for (size_t stretch = 1; stretch <= count; stretch++)
        pieces[stretch] = MAX(pieces[stretch], pieces[stretch - 1]);
    map->first_pieces = pieces;
    map->stretch_count = count;
    map->shift = shift;
}

static void begin_piece(struct range_map *map, uint64_t start, uint32_t value)
{
    if (!map->count || map->values[map->count - 1] != value) {
        map->starts[map->count] = start;
        map->values[map->count++] = value;
    }
}

/* Most ranges overlap none. Returns the first from NEXT on that may. */
static size_t add_lone_ranges(struct range_map *map, const range_list *ranges, size_t next)
{
    for (; next + 1 < ranges->count; next++) {
        const struct range *range = &ranges->items[next];
        if (range->end <= range->start || range->end > range[1].start)
            break;
        begin_piece(map, range->start, range->value);
        if (range->end < range[1].start)
            begin_piece(map, range->end, NO_ID);
    }
    return next;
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
        if (!open.count && next < ranges->count && ranges->items[next].start == at) {
            next = add_lone_ranges(map, ranges, next);
            at = ranges->items[next].start;
        }
        for (; next < ranges->count && ranges->items[next].start == at; next++)
            if (ranges->items[next].end > at)
                heap_push(&open, is_higher, ranges->items[next]);
        begin_piece(map, at, open.count ? open.items[0].value : NO_ID);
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
