/* All instructions of a function, its cold parts too, and the blocks that they form. */
#pragma once

#include "arch/data_step.h"
#include "symbols/names/range_map.h"
#include "symbols/objects/object.h"

struct decoded_instruction {
    uint64_t address; /* in the ELF file */
    struct code_step code;
    struct data_step data;
    uint32_t block;  /* the one that starts here, or NO_ID */
    uint32_t target; /* the index of where it jumps to, or NO_ID */
};

struct decoded_function {
    const struct arch *arch;
    VEC(struct decoded_instruction) instructions; /* by address */
    VEC(uint32_t) blocks;                         /* their first instructions */
};

/* It has no instructions if the code cannot be had, is too large, or is of an architecture whose
 * data steps are not known. */
void decoded_function_init(struct decoded_function *function, struct object *object,
                           const struct range *ranges, size_t count);
void decoded_function_deinit(struct decoded_function *function);

/* The index of the first instruction at or after ADDRESS. */
size_t decoded_function_seek(const struct decoded_function *function, uint64_t address);
