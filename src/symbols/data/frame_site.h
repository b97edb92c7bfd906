/* All that is needed to read the variables of a frame that stands at one place in the code, and to
 * go on to its caller. Unlike a stack's walk, this keeps every register that a callee saves. */
#pragma once

#include "symbols/cfi/unwind_rule.h"
#include "symbols/dwarf/variables.h"
#include "symbols/objects/object.h"

enum { MOST_SAVED_REGISTERS = 20 };

struct saved_register {
    int16_t slot; /* from the CFA */
    uint8_t number;
    bool is_popped; /* with its slot below the stack pointer, it is back in its register */
};

struct frame_site {
    uint32_t id; /* dense within one walker */
    struct object *object;
    uint64_t offset;
    bool is_return;
    uint64_t address; /* in the ELF file; for a return address, the call's last byte */
    const struct function_variables *function; /* NULL without debug information */
    const struct scope *scope;                 /* the innermost */

    enum { SITE_SIMPLE, SITE_COMPLEX, SITE_OUTERMOST, SITE_NO_RULE } kind;
    uint64_t preserved; /* the caller's registers that can be had */
    uint64_t spared;    /* others that it leaves alone if its caller counts on that */
    struct recovery cfa;
    /* For a simple one. */
    struct recovery return_address;
    struct saved_register saved[MOST_SAVED_REGISTERS];
    uint8_t saved_count;
};

void frame_site_init(struct frame_site *site, const struct arch *arch, struct object *object,
                     uint64_t offset, bool is_return);

/* Whether what lies in the function's frame can be read by LOCATIONS here. A single location
 * claims to hold throughout, but it does not before the prologue has filled the frame, nor while
 * the register that it counts from is yet to be set or has been restored. */
bool frame_site_trusts(const struct frame_site *site, const struct locations *locations);
