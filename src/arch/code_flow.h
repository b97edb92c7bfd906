/* Where machine code goes and what it does to the stack, read from the bytes alone. It needs no
 * disassembler, so any thread may ask, and it is fast enough to use while loading. */
#pragma once

#include "arch/instruction.h"

/* Where a call or jump goes. */
enum destination {
    TO_UNKNOWN, /* through a register or a variable */
    TO_ADDRESS,
    TO_SLOT, /* through the pointer that lies at the address */
    TO_CASE, /* through the table of a switch, and so within the function */
};

struct code_step {
    uint64_t target; /* also of an instruction that only mentions an address; or 0 */
    enum flow flow;
    enum destination destination;
    uint8_t length;
    bool conditional;
};

/* The parts happen in this order. Registers have the unwinder's numbers. Zeroed does nothing. */
struct stack_effect {
    enum { SP_KEPT, SP_FROM_FP, SP_LOST } sp_source;
    int32_t sp_before; /* added to it */
    /* Adjoining words at `offset` from the stack pointer. */
    uint8_t saved, restored, registers[2];
    bool sets_fp; /* to that address */
    int32_t offset;
    int32_t sp_after;
    bool is_opaque; /* it moves the stack pointer or the return address in some other way */
};

struct machine_code {
    const struct arch *arch;
    bool big_endian;
    struct code code;
};

/* The instruction at POSITION in the code; earlier bytes may tell more about it. False if it is
 * cut, invalid or only zeros. */
bool code_step_at(const struct machine_code *code, size_t position, struct code_step *step);
/* Steps from POSITION over instructions that stay within the code, and with AND_CALLS over calls
 * too. It is much quicker than code_step_at, and may stop at any instruction. */
size_t code_skip_inner(const struct machine_code *code, size_t position, bool and_calls);
/* Of the instruction that code_step_at found there. Calls and returns have none of their own. */
struct stack_effect code_stack_effect(const struct machine_code *code, size_t position,
                                      unsigned length);

/* Enough bytes to tell the call that ends with them. */
enum { CALL_CONTEXT_SIZE = 12 };

/* Where lengths vary, the last bytes can be read as several calls. */
struct call_readings {
    uint64_t address, slot;
    bool has_address, has_slot, has_unknown;
};

/* False if no call can end where the code does. */
bool code_ends_with_call(const struct machine_code *code, struct call_readings *readings);
