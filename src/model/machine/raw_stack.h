/* A sample's stack as a list of addresses. */
#pragma once

#include "base/vec.h"
#include "symbols/unwind/stack_end.h"

#include <stdint.h>

enum inference {
    NOT_INFERRED,
    INFERRED,          /* the recording lacks the frame, and the code shows it */
    INFERRED_FUNCTION, /* but not which of its calls it was in, so nothing is inlined there */
};

struct stack_entry {
    uint64_t address;
    uint8_t cpumode;
    bool is_return;
    uint8_t inferred; /* enum inference */
};

typedef VEC(struct stack_entry) stack_entries;

/* Innermost first, as perf lists it: normally the sampled address leads. May be empty. */
struct raw_stack {
    const struct stack_entry *entries; /* valid until the next read */
    size_t count;
    enum stack_end end;
    bool heeds_all_mappings; /* it has an unmapped address, which a later mapping might explain */
};

static inline bool same_stack_entry(struct stack_entry a, struct stack_entry b)
{
    return a.address == b.address && a.cpumode == b.cpumode && a.is_return == b.is_return &&
           a.inferred == b.inferred;
}
