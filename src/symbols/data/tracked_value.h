/* What a register is known to hold: `offset`, plus any multiple of `stride`, counted from nothing,
 * from the file's start, from the frame's CFA or from an object of some type. */
#pragma once

#include "arch/data_step.h"
#include "symbols/dwarf/data_type.h"

enum tracked_kind {
    TRACKED_NUMBER,
    TRACKED_IN_FILE,
    TRACKED_IN_FRAME,
    TRACKED_POINTER,
    TRACKED_DISTANCE, /* between pointers: adding it to one may lead to an object of any type */
};

struct tracked_value {
    const struct data_type *type;
    int64_t offset;
    /* Unknown numbers of one origin, unless it is 0, are `times` one number, plus their offsets. */
    int64_t times;
    uint32_t stride;
    uint32_t origin : 28;
    enum tracked_kind kind : 4;
};

static inline struct tracked_value tracked_unknown(uint32_t origin)
{
    return (struct tracked_value){.stride = 1, .times = origin != 0, .origin = origin};
}

static inline struct tracked_value tracked_pointer(const struct data_type *type, int64_t offset)
{
    return (struct tracked_value){type, offset, .kind = TRACKED_POINTER};
}

struct tracked_value tracked_add(struct tracked_value a, struct tracked_value b);
struct tracked_value tracked_sum(const struct tracked_value *registers,
                                 const struct register_sum *sum);
/* Widens *VALUE so that it also covers OTHER. False if it did so already. */
bool tracked_join(struct tracked_value *value, struct tracked_value other);
