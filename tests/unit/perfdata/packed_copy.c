#include "perfdata/packed_copy.h"
#include "../unit.h"
#include "base/vec.h"

#include <string.h>

static size_t below(uint64_t *dice, size_t limit)
{
    *dice = *dice * 6364136223846793005ULL + 1442695040888963407ULL;
    return (*dice >> 33) % limit;
}

/* Noise, and repeats of any length and distance: overlapping ones, and ones of no whole words. */
static uint8_t *make_bytes(uint64_t *dice, size_t size)
{
    uint8_t *bytes = xmalloc(size);
    for (size_t at = 0; at < size;) {
        size_t end = at + 1 + below(dice, (size_t)8 << below(dice, 14));
        size_t distance = below(dice, 1 << below(dice, 16)) * (below(dice, 4) ? 8 : 1);
        for (; at < MIN(end, size); at++)
            bytes[at] = distance && distance <= at ? bytes[at - distance] : below(dice, 256);
    }
    return bytes;
}

static void check_a_range(const struct packed_copy *copy, const uint8_t *bytes, uint64_t *dice)
{
    size_t offset = below(dice, packed_copy_size(copy) + 1);
    size_t size = below(dice, packed_copy_size(copy) - offset + 1);
    uint8_t *found = xmalloc(size);
    struct error error;
    assert_true(packed_copy_read(copy, offset, found, size, &error));
    assert_int_equal(memcmp(found, bytes + offset, size), 0);
    free(found);
}

UNIT_TEST(a_packed_copy_gives_any_range_back_while_it_grows_and_after)
{
    static const size_t sizes[] = {0,      1, 8, 39, 41, PACKED_BLOCK_SIZE, PACKED_BLOCK_SIZE + 3,
                                   1500001};
    struct error error;
    uint64_t dice = 1;
    for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
        uint8_t *bytes = make_bytes(&dice, sizes[i]);
        struct packed_copy *copy = packed_copy_create("copy");
        for (size_t done = 0, piece; done < sizes[i]; done += piece) {
            void *room = packed_copy_room(copy, &piece);
            piece = 1 + below(&dice, MIN(piece + COPY_SPARE_ROOM, sizes[i] - done));
            memcpy(room, bytes + done, piece);
            assert_true(packed_copy_advance(copy, piece, &error));
            check_a_range(copy, bytes, &dice);
        }
        assert_true(packed_copy_end(copy, &error));
        assert_int_equal(packed_copy_size(copy), sizes[i]);
        for (int round = 0; round < 30; round++)
            check_a_range(copy, bytes, &dice);
        packed_copy_release(copy);
        free(bytes);
    }
}

UNIT_TEST(words_that_never_repeat_keep_within_the_bound_and_equal_ones_shrink)
{
    enum { COUNT = PACKED_BLOCK_SIZE / sizeof(uint64_t) };
    uint64_t *words = NEW(uint64_t, COUNT);
    uint8_t *packed = xmalloc(PACKED_BLOCK_BOUND);
    assert_in_range(words_pack(words, COUNT, packed), 1, 32);
    for (size_t i = 0; i < COUNT; i++)
        words[i] = i;
    assert_in_range(words_pack(words, COUNT, packed), PACKED_BLOCK_SIZE, PACKED_BLOCK_BOUND);
    free(packed);
    free(words);
}

UNIT_TEST(a_packed_copy_reads_alike_from_memory_and_from_its_scratch_file)
{
    enum { COUNT = PACKED_BLOCK_SIZE / sizeof(uint64_t), BLOCKS = 520 };
    uint64_t *words = NEW(uint64_t, COUNT);
    for (size_t i = 0; i < COUNT; i++)
        words[i] = i;
    struct error error;
    struct packed_copy *copy = packed_copy_create("copy");
    for (words[0] = 0; words[0] < BLOCKS; words[0]++)
        assert_true(packed_copy_append(copy, words, PACKED_BLOCK_SIZE, &error));
    for (size_t i = 1; i < BLOCKS; i++) {
        assert_true(packed_copy_read(copy, i * PACKED_BLOCK_SIZE - 8, words, 16, &error));
        assert_true(words[0] == COUNT - 1 && words[1] == i);
    }
    packed_copy_release(copy);
    free(words);
}

UNIT_TEST(a_packed_copy_holds_the_same_when_a_second_thread_packs_it)
{
    enum { SIZE = 5000001, STAGES = 3 };
    struct error error;
    uint64_t dice = 2;
    uint8_t *bytes = make_bytes(&dice, SIZE);
    struct packed_copy *copy = packed_copy_create("copy");
    for (size_t stage = 1, done = 0, piece; stage <= STAGES; stage++) {
        packed_copy_pack_aside(copy);
        for (size_t end = SIZE * stage / STAGES; done < end; done += piece) {
            void *room = packed_copy_room(copy, &piece);
            piece = 1 + below(&dice, MIN(piece + COPY_SPARE_ROOM, end - done));
            memcpy(room, bytes + done, piece);
            assert_true(packed_copy_advance(copy, piece, &error));
        }
        assert_true((stage < STAGES ? packed_copy_settle : packed_copy_end)(copy, &error));
        assert_int_equal(packed_copy_size(copy), done);
        for (int round = 0; round < 30; round++)
            check_a_range(copy, bytes, &dice);
    }
    packed_copy_release(copy);
    free(bytes);
}
