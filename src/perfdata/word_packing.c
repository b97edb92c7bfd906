#include "perfdata/word_packing.h"

#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

enum {
    WORD = sizeof(uint64_t),
    SHORTEST_REPEAT = 4,
    SEEN_BITS = 12,
    MISSES_PER_STRIDE = 32, /* what does not repeat is passed ever faster */
};

/* In words. The new ones follow it, and the repeat follows them. */
struct step {
    uint16_t new_words, repeated_words, distance;
};

_Static_assert(PACKED_BLOCK_SIZE / WORD <= UINT16_MAX, "a step must be able to span a block");

static inline bool begin_alike(const uint64_t *a, const uint64_t *b)
{
    return !((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]));
}

static inline size_t slot_of(const uint64_t *words)
{
    uint64_t mixed = words[0] + words[1] * 3 + (words[2] << 17) + (words[3] << 31);
    return mixed * 0x9e3779b97f4a7c15ULL >> (64 - SEEN_BITS);
}

static inline size_t end_of_repeat(const uint64_t *words, size_t count, size_t at, size_t distance)
{
    while (at + SHORTEST_REPEAT <= count && begin_alike(words + at, words + at - distance))
        at += SHORTEST_REPEAT;
    while (at < count && words[at] == words[at - distance])
        at++;
    return at;
}

static inline uint8_t *put_step(uint8_t *out, struct step step, const uint64_t *new_words)
{
    return mempcpy(mempcpy(out, &step, sizeof step), new_words, (size_t)step.new_words * WORD);
}

size_t words_pack(const uint64_t *words, size_t count, uint8_t *out)
{
    uint16_t seen[1 << SEEN_BITS] = {0};
    uint8_t *next = out;
    size_t done = 0, distance = 1, misses = 0;
    for (size_t at = 1; at + SHORTEST_REPEAT <= count;) {
        /* After a few changed words, a repeat mostly goes on from the same distance. */
        if (!begin_alike(words + at, words + at - distance)) {
            uint16_t *slot = &seen[slot_of(words + at)];
            size_t earlier = *slot;
            *slot = (uint16_t)at;
            if (!begin_alike(words + at, words + earlier)) {
                at += 1 + misses++ / MISSES_PER_STRIDE;
                continue;
            }
            distance = at - earlier;
        }
        size_t end = end_of_repeat(words, count, at + SHORTEST_REPEAT, distance);
        struct step step = {(uint16_t)(at - done), (uint16_t)(end - at), (uint16_t)distance};
        next = put_step(next, step, words + done);
        done = at = end;
        misses = 0;
    }
    return (size_t)(put_step(next, (struct step){(uint16_t)(count - done)}, words + done) - out);
}

void words_unpack(const uint8_t *packed, uint8_t *out, size_t size)
{
    for (const uint8_t *end = out + size; out < end;) {
        struct step step;
        memcpy(&step, packed, sizeof step);
        size_t new_size = MIN((size_t)step.new_words * WORD, (size_t)(end - out));
        out = mempcpy(out, packed + sizeof step, new_size);
        packed += sizeof step + new_size;

        const uint8_t *from = out - MIN((size_t)step.distance * WORD, size - (size_t)(end - out));
        const uint8_t *until = out + MIN((size_t)step.repeated_words * WORD, (size_t)(end - out));
        /* A repeat that overlaps itself doubles with each copy. */
        while (out < until)
            out = mempcpy(out, from, (size_t)MIN(until - out, out - from));
    }
}
