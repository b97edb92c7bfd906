/* A sample's stack as a list of addresses. */
#pragma once

#include "base/vec.h"
#include "symbols/unwind/stack_end.h"

#include <stdint.h>
#include <string.h>

enum inference {
    NOT_INFERRED,
    INFERRED,          /* the recording lacks the frame, and the code shows it */
    INFERRED_FUNCTION, /* but not which of its calls it was in, so nothing is inlined there */
};

/* Two whole words, without padding: entries are copied and compared by the million. */
struct stack_entry {
    uint64_t address;
    uint8_t cpumode : 8;
    bool is_return : 1;
    uint8_t inferred : 7; /* enum inference */
    uint64_t zeros : 48;
};

typedef VEC(struct stack_entry) stack_entries;

/* Innermost first, as perf lists it: normally the sampled address leads. May be empty.
 * It fits two registers. */
struct raw_stack {
    const struct stack_entry *entries; /* valid until the next read */
    uint32_t count;
    enum stack_end end : 8;
    bool heeds_all_mappings; /* it has an unmapped address, which a later mapping might explain */
};

static inline bool same_stack_entry(const struct stack_entry *a, const struct stack_entry *b)
{
    return !memcmp(a, b, sizeof *a);
}
