/* Which type and field each instruction of a function touches. Pointers are followed from the
 * variables that the debug information places, through registers, the frame, globals, loads and
 * indexing. A type is given only if every known path to the instruction agrees. Any thread may ask,
 * and nothing is kept. */
#pragma once

#include "base/vec.h"
#include "symbols/data/type_place.h"
#include "symbols/objects/object.h"

enum data_kind { DATA_UNKNOWN, DATA_STACK_OPERATION, DATA_CANARY, DATA_TYPED };

struct data_access {
    uint64_t offset; /* the instruction's, in the object */
    enum data_kind kind;
    struct type_place place;
    uint8_t size; /* 0 if unknown */
    bool reads, writes;
};

/* Of the instructions that touch memory, by offset. */
typedef VEC(struct data_access) data_accesses;

/* Those of the function at OFFSET. The caller deinitialises the result. */
data_accesses function_accesses(struct object *object, uint64_t offset);
/* NULL unless an instruction that touches memory starts there. */
const struct data_access *accesses_find(const data_accesses *accesses, uint64_t offset);

/* These take NULL, and do not escape. `struct order`, `(unknown)`... */
const char *access_type_name(const struct data_access *access);
/* `struct order +0x8 (price)` */
void access_describe(const struct data_access *access, struct text *out);
