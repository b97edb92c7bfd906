/* DWARF's location expressions, with all that they refer to looked up, so that they can be run
 * without libdw. */
#pragma once

#include "symbols/dwarf/debug_data.h"

/* An operation has DWARF 5's code, whichever form it was written in:
 *   addr, constu, regx, bregx    stand for all their kind; `operand` is the value or the register
 *   skip, bra                    `operand` is the index of an operation
 *   entry_value                  `operand` is a register; it may have a type
 *   GNU_parameter_ref            `operand` is as call_argument.parameter
 *   implicit_value               `size` bytes at `bytes`
 *   convert and the *_type ones  the type is in `size` and `encoding`; 0 is the generic one
 *   convert                      `operand`, unless 0, is a width in bits that fills no such size
 * What cannot be run has the code 0. */
struct operation {
    uint8_t code, encoding;
    uint32_t size;
    uint64_t operand;
    union {
        uint64_t second;
        const uint8_t *bytes;
    };
};

struct expression {
    const struct operation *operations;
    size_t count;
};

struct location_range {
    uint64_t start, end;
    struct expression expression;
};

struct locations {
    const struct location_range *ranges;
    size_t count;
    bool is_list; /* or else one expression holds throughout */
};

/* Empty where there is none. */
struct expression locations_at(const struct locations *locations, uint64_t address);

/* Within the guard. ATTRIBUTE may be NULL. */
struct locations read_locations(struct debug_data *data, Dwarf_Attribute *attribute);
/* Likewise, for a DW_AT_const_value. */
struct locations read_constant(struct debug_data *data, Dwarf_Attribute *attribute);
