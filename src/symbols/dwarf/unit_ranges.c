#include "symbols/dwarf/unit_ranges.h"

enum { ARANGES_VERSION = 2 };

struct range_set {
    struct cursor pairs; /* of a start and a length; empty if the unit is to be asked */
    uint8_t word_size;
};

static void add_set(struct unit_ranges *listed, struct cursor set, bool is_wide)
{
    unsigned version = cursor_u16(&set);
    uint64_t offset = is_wide ? cursor_u64(&set) : cursor_u32(&set);
    uint8_t word_size = cursor_u8(&set);
    uint8_t segment_size = cursor_u8(&set);
    if (set.failed || version != ARANGES_VERSION || segment_size ||
        (word_size != sizeof(uint32_t) && word_size != sizeof(uint64_t)))
        return;
    cursor_bytes(&set, -cursor_position(&set) % ((size_t)2 * word_size));
    uint32_t id = intern_u64(&listed->offsets, offset);
    if (id == listed->sets.count)
        vec_push(&listed->sets, {set, word_size});
    else
        listed->sets.items[id] = (struct range_set){.word_size = word_size};
}

void unit_ranges_init(struct unit_ranges *listed, struct cursor section)
{
    *listed = (struct unit_ranges){0};
    while (cursor_left(&section)) {
        const uint8_t *start = section.at;
        uint64_t length = cursor_u32(&section);
        bool is_wide = length == UINT32_MAX;
        if (is_wide)
            length = cursor_u64(&section);
        const uint8_t *body = cursor_bytes(&section, length);
        if (section.failed)
            break;
        add_set(listed, (struct cursor){start, body, section.at, section.swapped}, is_wide);
    }
}

void unit_ranges_deinit(struct unit_ranges *listed)
{
    intern_deinit(&listed->offsets);
    vec_deinit(&listed->sets);
}

bool unit_ranges_add(const struct unit_ranges *listed, uint64_t offset, uint64_t first_code,
                     uint32_t value, range_list *ranges)
{
    uint32_t id = intern_find_u64(&listed->offsets, offset);
    if (id == NO_ID)
        return false;
    struct range_set set = listed->sets.items[id];
    bool is_long = set.word_size == sizeof(uint64_t);
    size_t before = ranges->count;
    /* A pair of zeroes should end the list, but a linker leaves them for dropped code too. */
    while (cursor_left(&set.pairs) >= (size_t)2 * set.word_size) {
        uint64_t start = is_long ? cursor_u64(&set.pairs) : cursor_u32(&set.pairs);
        uint64_t end = start + (is_long ? cursor_u64(&set.pairs) : cursor_u32(&set.pairs));
        if (start < end && start >= first_code)
            vec_push(ranges, (struct range){start, end, value});
    }
    return ranges->count > before;
}
