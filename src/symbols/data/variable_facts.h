/* What the debug information says of a function's registers and frame, by instruction. */
#pragma once

#include "symbols/dwarf/variables.h"
#include "symbols/unwind/decoded_function.h"

/* The register points OFFSET bytes into an object of TYPE. */
struct register_fact {
    const struct data_type *type;
    int64_t offset;
    uint32_t next; /* of the same instruction, or NO_ID */
    uint8_t number;
};

/* From START to END, SIZE bytes at OFFSET from BASE hold a variable's, from its byte WITHIN on. */
struct memory_fact {
    const struct data_type *type;
    const struct scope *scope;
    uint64_t start, end;
    int64_t offset;
    uint64_t within, size;
    uint8_t base; /* a register; BASE_CFA; or BASE_ZERO for a static variable */
};

struct variable_facts {
    uint32_t *first; /* by instruction: one of `registers`, or NO_ID */
    VEC(struct register_fact) registers;
    VEC(struct memory_fact) memory;
};

/* FUNCTION may be NULL. */
void variable_facts_init(struct variable_facts *facts, const struct function_variables *function,
                         const struct decoded_function *code);
void variable_facts_deinit(struct variable_facts *facts);
