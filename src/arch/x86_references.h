/* Finds what x86-64 code may refer to by a distance, without decoding it. Every such instruction is
 * found, and so are some bytes that only look like one. */
#pragma once

#include "arch/code_flow.h"

enum reference_kind {
    REFERENCE_CALL,
    REFERENCE_JUMP,
    REFERENCE_SLOT_JUMP,
    REFERENCE_ADDRESS, /* lea */
    REFERENCE_LOAD,    /* mov */
};

struct code_reference {
    uint64_t end, target; /* addresses: after the instruction, and what it refers to */
    enum reference_kind kind;
    uint8_t reg; /* that takes the address or the word, as x86_branch_register gives it */
};

typedef void reference_handler(void *context, const struct code_reference *reference);

enum { SHORT_JUMP_REACH = 130 };

/* Those with a distance of four bytes, up to 256 MiB. */
void x86_find_references(const struct code *code, reference_handler *found, void *context);
/* Jumps with a distance of one byte. */
void x86_find_short_jumps(const struct code *code, reference_handler *found, void *context);

/* The register, in the unwinder's numbers, that CODE's one instruction calls or jumps through; or
 * UNWIND_NO_REGISTER. */
uint8_t x86_branch_register(const struct code *code);
/* The same for the last instruction of any code, whose start can only be surmised. */
uint8_t x86_final_branch_register(const struct code *code);
