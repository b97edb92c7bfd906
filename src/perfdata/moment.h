/* The one order of a recording's records: by time, then by stream, then by position. Time is 0
 * throughout a recording that cannot be ordered by it, and in records that carry none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A locator says where a record lies: its stream above, its offset in these lower bits. */
enum { LOCATOR_OFFSET_BITS = 48 };

struct moment {
    uint64_t time, locator;
};

static inline uint64_t locator_at(uint32_t stream, uint64_t offset)
{
    return (uint64_t)stream << LOCATOR_OFFSET_BITS | offset;
}

static inline uint32_t locator_stream(uint64_t locator)
{
    return (uint32_t)(locator >> LOCATOR_OFFSET_BITS);
}

static inline uint64_t locator_offset(uint64_t locator)
{
    return locator & ((1ULL << LOCATOR_OFFSET_BITS) - 1);
}

static inline bool moment_before(struct moment a, struct moment b)
{
    return a.time < b.time || (a.time == b.time && a.locator < b.locator);
}

static inline int moment_compare(struct moment a, struct moment b)
{
    return moment_before(b, a) - moment_before(a, b);
}

/* For a heap of things by moment. */
struct timed_thing {
    struct moment moment;
    void *thing;
};

static inline bool is_earlier(struct timed_thing a, struct timed_thing b)
{
    return moment_before(a.moment, b.moment);
}
